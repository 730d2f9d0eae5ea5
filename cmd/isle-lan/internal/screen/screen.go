// Package screen runs full-screen views, and lays out tables.
package screen

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
)

const refreshInterval = 100 * time.Millisecond

// Page is the content of a live view. Its methods are called from one goroutine.
type Page interface {
	// Refresh takes in what has happened. It is called ten times a second.
	Refresh()
	// Press handles a key, named as Bubble Tea names it.
	Press(key string)
	// Lines draws the page. What does not fit is cut off.
	Lines(width, height int) []string
}

// Show keeps page on the terminal until the context ends or the user presses q,
// Esc or Ctrl-C. It then restores the terminal.
func Show(ctx context.Context, terminal io.Writer, page Page) error {
	options := []tea.ProgramOption{tea.WithOutput(terminal), tea.WithoutSignalHandler(), tea.WithFPS(20)}
	if !cli.UseColor(terminal) {
		// Bubble Tea honours NO_COLOR only where its value reads as "true".
		options = append(options, tea.WithEnvironment(append(os.Environ(), "NO_COLOR=1")))
	}
	if !cli.IsTerminal(os.Stdin) {
		options = append(options, tea.WithInput(nil)) // there may be no keyboard to open
	}
	program := tea.NewProgram(&model{page: page}, options...)
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

type model struct {
	page          Page
	width, height int
}

type refreshMsg struct{}

func (*model) Init() tea.Cmd { return func() tea.Msg { return refreshMsg{} } }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case refreshMsg:
		m.page.Refresh()
		return m, tea.Tick(refreshInterval, func(time.Time) tea.Msg { return refreshMsg{} })
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		switch key := msg.String(); key {
		case "q", "Q", "esc", "ctrl+c":
			return m, tea.Quit
		default:
			m.page.Press(key)
		}
	}
	return m, nil
}

func (m *model) View() tea.View {
	text := strings.Join(m.page.Lines(m.width, m.height), "\n")
	view := tea.NewView(lipgloss.NewStyle().MaxWidth(m.width).MaxHeight(m.height).Render(text))
	view.AltScreen = true
	return view
}
