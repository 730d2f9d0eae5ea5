// Command wifi measures isle-lan beside ENet on ns-3's Wi-Fi, in virtual time. See docs/benchmarks.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

func main() {
	serveIfWorker()
	opts, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	if opts.trace {
		err = printTrace(opts, os.Stdout)
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = printTable(ctx, opts, os.Stdout, os.Stderr)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "wifi:", err)
		os.Exit(1)
	}
}

// printTable reports what it has, even if some runs failed or were interrupted.
func printTable(ctx context.Context, opts options, stdout, progress io.Writer) error {
	kept, err := openStore(opts.out, opts.transports)
	if err != nil {
		return err
	}
	runErr := runMissing(ctx, opts, kept, progress)
	r := newReport(opts, kept)
	return errors.Join(runErr, r.print(stdout, opts.json), r.save(opts.out))
}

func printTrace(opts options, stdout io.Writer) error {
	plan := trial.Plan{Network: opts.networks()[0], Transport: opts.transports[0], Seed: opts.seeds[0], Outages: opts.outages}
	fmt.Fprintf(stdout, "%s, %s, seed %d\n", plan.Network, plan.Transport, plan.Seed)
	results, err := trial.Run(plan, stdout)
	if err != nil {
		return err
	}
	var cells []cell
	for _, result := range results {
		cells = append(cells, newCell(key{plan.Network, result.Outage, plan.Transport}, []trial.Result{result}))
	}
	_, err = fmt.Fprint(stdout, "\n", cellTable(cells))
	return err
}
