//go:build linux

package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/isleini"
)

func TestServesLinesBringOtherDevicesIntoTheRoom(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 3)
	if err := l.AddVPN(1); err != nil {
		t.Fatal(err)
	}
	serve := clitest.Start(t, l, 1, "serve", "--listen", ":8787")
	serve.AwaitText("relay url = ws://10.77.0.1:8787\n")
	serve.AwaitText("networks, use ws://10.88.0.1:8787\n")
	device := func(name string) (*playerMachine, *clitest.Process) {
		m := newPlayerMachine(t, l, 2).installGame()
		path := m.write("isle.ini", "[extensions]\nmultiplayer = false\n"+serve.Stdout.String())
		return m, m.start(name, m.path("bin/isle"), "--ini", path)
	}
	phone, ann := device("ANN")
	_, bob := device("BOB")
	ann.AwaitText("game: sees BOB")
	walker := clitest.Start(t, l, 3, "join", "--name", "CAT")
	ann.AwaitText("game: sees CAT")
	bob.AwaitText("game: sees CAT")
	walker.Signal(os.Interrupt)
	serve.AwaitText("isle: CAT left")
	phone.quitGame(0)
	serve.AwaitText("isle: ANN disconnected")
	serve.Signal(os.Interrupt)
	serve.WantStatus(0)
	for _, line := range []string{"CAT joined as pepper", "CAT left", "BOB joined as nick"} {
		if strings.Count(serve.Stderr.String(), line) != 1 {
			t.Errorf("%q is not logged once in:\n%s", line, &serve.Stderr)
		}
	}
}

func TestServeListensOnLoopbackAndNamesATakenPort(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 1)
	clitest.Start(t, l, 1, "serve").AwaitText("relay url = ws://127.0.0.1:8787\n")
	second := clitest.Start(t, l, 1, "serve")
	second.WantStatus(1)
	second.AwaitText("127.0.0.1:8787: bind: address already in use; choose another address or port with --listen")
}

func TestServeOnTheLoopbackInterfaceListensNowhereElse(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 1)
	clitest.Start(t, l, 1, "serve", "--interface", "lo", "--listen", ":8787").AwaitText("relay url = ws://127.0.0.1:8787\n")
	// The port is free on the LAN's address only if the first has not taken it.
	clitest.Start(t, l, 1, "serve", "--listen", "10.77.0.1:8787").AwaitText("relay url = ws://10.77.0.1:8787\n")
	named := clitest.Start(t, l, 1, "serve", "--interface", "lo", "--listen", "10.77.0.1:8788")
	named.WantStatus(2)
	named.AwaitText("add another --interface")
}

func TestServeAdmitsOnlyTheOriginsItWasGiven(t *testing.T) {
	t.Parallel()
	serve := clitest.StartLocal(t, "serve", "--interface", "lo", "--listen", "127.0.0.1:0", "--allow-origin", "http://island.test")
	serve.AwaitText("room = isle")
	settings, err := isleini.Parse([]byte(serve.Stdout.String()))
	if err != nil {
		t.Fatal(err)
	}
	for origin, want := range map[string]int{"http://island.test": http.StatusOK, "http://other.test": http.StatusForbidden} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.Replace(settings.RelayURL(), "ws", "http", 1), nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Origin", origin)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("%s: got %s", origin, response.Status)
		}
	}
	serve.AwaitText(`"http://other.test" are not admitted`)
}

func TestServeRefusesBadFlagsAsWrongUsage(t *testing.T) {
	t.Parallel()
	for flag, says := range map[string]string{
		"--listen=8787": "use 127.0.0.1:8787", "--listen=127.0.0.1:99999": "use 127.0.0.1:8787", "--allow-origin=*": "is not an origin",
	} {
		p := clitest.StartLocal(t, "serve", "--interface", "lo", flag)
		p.WantStatus(2)
		p.AwaitText(says)
	}
}
