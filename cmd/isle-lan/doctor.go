package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/doctor"
)

type doctorOptions struct {
	network cli.Network
	ini     string
	json    bool
}

func doctorCommand() *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say why rooms cannot be seen or joined",
		Long: "Check this machine, the network and the rooms on it, and say what to do about each fault.\n" +
			"It learns most while a room runs on another machine. It changes nothing, and joins no room.",
		Example:           "  isle-lan doctor\n  isle-lan doctor --peer 192.168.1.20",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print the report as a JSON object")
	cmd.Flags().StringVar(&o.ini, "ini", "", "check the isle.ini at this `PATH` (default: the game's own)")
	o.network.AddFlags(cmd)
	return cmd
}

func (o *doctorOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.network.Check(); err != nil {
		return err
	}
	findings, err := doctor.Observe(cmd.Context(), o.network, o.ini)
	if err != nil {
		return err
	}
	report := doctor.Judge(findings)
	if err := o.print(cmd.OutOrStdout(), report); err != nil || report.OK {
		return err
	}
	return cli.Failed
}

func (o *doctorOptions) print(out io.Writer, report doctor.Report) error {
	if o.json {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(report)
	}
	width := 0
	if file, ok := out.(*os.File); ok {
		width, _, _ = term.GetSize(int(file.Fd())) // only a terminal has one
	}
	_, err := fmt.Fprint(out, report.Text(max(width, 0)))
	return err
}
