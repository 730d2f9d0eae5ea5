// Soak plays one room for a long time, and exits 1 if a promise breaks.
//
//	go run ./bench/soak churn   # joins, leaves, crashes and splits under loss
//	go run ./bench/soak flood   # one member is sent junk while the room plays
//
// All members are in this process, each on its own loopback socket, and nothing
// is sent to any other. It runs in a network namespace of its own, which needs
// root, or with -here on this machine's loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	statusFailed = 1
	statusUsage  = 2
)

// scenario is what happens to a room once its members have met.
type scenario interface {
	check() error
	play(r *room) error
}

type options struct {
	scenario scenario
	members  int
	loss     float64 // percent
	seed     uint64
	here     bool
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (status int) {
	opts, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintln(os.Stderr, "soak:", err)
		return statusUsage
	case opts.here:
		err = soak(opts)
	default:
		err = runInNamespace(args)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak: failed:", err)
		return statusFailed
	}
	return 0
}

func parse(args []string) (opts options, err error) {
	if len(args) == 0 || args[0] != "churn" && args[0] != "flood" {
		return opts, errors.New("name a mode, churn or flood; -h after it lists its flags")
	}
	flags := flag.NewFlagSet("soak "+args[0], flag.ContinueOnError)
	if args[0] == "churn" {
		c := &churn{}
		opts = options{scenario: c, members: 16, loss: 20}
		flags.DurationVar(&c.duration, "for", 10*time.Minute, "start no further round after this long")
	} else {
		f := &flood{}
		opts = options{scenario: f, members: 8}
		flags.IntVar(&f.datagrams, "datagrams", 200_000, "bad datagrams for one member")
		flags.IntVar(&f.rooms, "rooms", 10_000, "made-up mDNS rooms")
	}
	flags.IntVar(&opts.members, "members", opts.members, "members in the room")
	flags.Float64Var(&opts.loss, "loss", opts.loss, "percent of the members' datagrams that are lost")
	flags.Uint64Var(&opts.seed, "seed", 1, "seed of the losses and of what happens to whom")
	flags.BoolVar(&opts.here, "here", false, "use this machine's loopback, whose other programs hear the mDNS traffic")
	const fewest, most = 4, protocol.MaxMembers / 2
	switch err := flags.Parse(args[1:]); {
	case err != nil:
		return opts, err
	case flags.NArg() > 0:
		return opts, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case opts.members < fewest || opts.members > most:
		return opts, fmt.Errorf("-members is %d to %d", fewest, most)
	case !(opts.loss >= 0 && opts.loss <= 100):
		return opts, errors.New("-loss is 0 to 100")
	}
	return opts, opts.scenario.check()
}

func runInNamespace(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := lab.Up(1)
	if err != nil {
		return fmt.Errorf("%w; -here runs on this machine's loopback instead", err)
	}
	defer l.Close()
	cmd := l.Command(ctx, 1, self, append(args, "-here")...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func soak(opts options) error {
	before := countResources()
	r, err := newRoom("soak", opts)
	if err != nil {
		return err
	}
	err = r.fill()
	if err == nil {
		fmt.Printf("%d members have met, at %g %% loss\n", opts.members, opts.loss)
		err = opts.scenario.play(r)
	}
	r.close()
	fmt.Println(&r.tally)
	if err := errors.Join(err, r.heap.check(), before.checkReleased(releaseTime)); err != nil {
		return err
	}
	if err := context.Cause(r.intact); err != nil {
		return err
	}
	fmt.Println("no promise was broken")
	return nil
}
