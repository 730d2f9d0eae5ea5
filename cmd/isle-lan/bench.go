package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/isle-lan/isle-lan/bench"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
)

type benchRunner func(context.Context, bench.Scenario) (bench.Result, error)

func benchCommand() *cobra.Command { return newBenchCommand(bench.Run) }

func newBenchCommand(measure benchRunner) *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure a room under packet loss, on this machine alone",
		Long: "Measure a room under packet loss, on this machine alone.\n\n" +
			"Every player sends 15 states and 10 reliable messages a second, and every payload is checked.\n" +
			"The exit status is 1 if a message is lost, repeated or reordered, or a stale state is delivered.",
		Example:           "  isle-lan bench\n  isle-lan bench --profile wifi,bad-wifi --players 8\n  isle-lan bench --loss 10,30 --delay 5ms --json\n  isle-lan bench --air --players 16",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scenarios, err := o.scenarios()
			if err != nil {
				return cli.Usagef("%w", err)
			}
			results, stopped := runScenarios(cmd.Context(), measure, scenarios, cmd.ErrOrStderr(), cli.IsTerminal(cmd.OutOrStdout()))
			if err := printResults(cmd.OutOrStdout(), results, o.json); err != nil {
				return err
			}
			return benchOutcome(results, stopped)
		},
	}
	o.addFlags(cmd)
	return cmd
}

// runScenarios keeps the results that came before an error or Ctrl-C.
func runScenarios(ctx context.Context, measure benchRunner, scenarios []bench.Scenario, progress io.Writer, redraw bool) ([]bench.Result, error) {
	results := []bench.Result{}
	for i, s := range scenarios {
		stop := showProgress(progress, fmt.Sprintf("Measuring %s (%d of %d)", s.Name, i+1, len(scenarios)), redraw)
		result, err := measure(ctx, s)
		stop()
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

func showProgress(w io.Writer, label string, redraw bool) (stop func()) {
	if !cli.IsTerminal(w) {
		return func() {}
	}
	if !redraw { // stdout's reader, such as a pager, may be drawing on the same terminal
		fmt.Fprintln(w, label)
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for seconds := 0; ; seconds++ {
			line := fmt.Sprintf("%s: %d s", label, seconds)
			fmt.Fprint(w, "\r", line)
			select {
			case <-time.After(time.Second):
			case <-done:
				fmt.Fprint(w, "\r", strings.Repeat(" ", len(line+"^C")), "\r")
				return
			}
		}
	})
	return func() { close(done); drawing.Wait() }
}

func printResults(w io.Writer, results []bench.Result, asJSON bool) error {
	switch {
	case asJSON:
		return json.NewEncoder(w).Encode(results)
	case len(results) > 0:
		return bench.WriteTable(w, results)
	default:
		return nil
	}
}

// benchOutcome does not let Ctrl-C hide a promise that was already broken.
func benchOutcome(results []bench.Result, stopped error) error {
	var broken error
	for _, r := range results {
		broken = errors.Join(broken, r.Err())
	}
	if broken != nil && errors.Is(stopped, context.Canceled) {
		return broken
	}
	return errors.Join(broken, stopped)
}
