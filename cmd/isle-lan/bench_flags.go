package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/isle-lan/isle-lan/bench"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/protocol"
)

type benchOptions struct {
	base     bench.Scenario
	profiles []string
	losses   []float64
	// changes are the flags that override a part of each profile.
	changes []func(*netsim.Impairment)
	air     bool
	json    bool
}

func (o *benchOptions) addFlags(cmd *cobra.Command) {
	o.base = bench.Scenario{Players: 4, Duration: 4 * time.Second, Seed: 1}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(cli.Number(&o.base.Players, protocol.MinMembers, protocol.MaxMembers), "players", "players in the room (default 4)")
	flags.Var(cli.Value("NAME", appendEach(&o.profiles, parseProfile)), "profile", "wired, wifi, bad-wifi or congested; a list runs each")
	flags.Var(cli.Value("PERCENT", appendEach(&o.losses, parsePercent)), "loss", "packets lost each way; a list runs each (default 0,5,10,30, or the profile's)")
	flags.Var(cli.Value("PACKETS", override(o, parseBurst, func(i *netsim.Impairment, v float64) { i.Burst = v })),
		"burst", "mean length of a run of losses (default: independent losses)")
	flags.Var(cli.Value("DURATION", override(o, parseDelay, func(i *netsim.Impairment, v time.Duration) { i.Delay = v })),
		"delay", "delay each way, such as 10ms")
	flags.Var(cli.Value("DURATION", override(o, parseDelay, func(i *netsim.Impairment, v time.Duration) { i.Jitter = v })),
		"jitter", "how far the delay varies, up and down")
	flags.Var(cli.Value("PERCENT", override(o, parsePercent, func(i *netsim.Impairment, v float64) { i.Reorder = v })),
		"reorder", "packets held back for up to 100ms")
	flags.Var(cli.Value("PERCENT", override(o, parsePercent, func(i *netsim.Impairment, v float64) { i.Duplicate = v })),
		"duplicate", "packets that arrive twice")
	flags.Var(cli.Value("RATE", override(o, parseRate, func(i *netsim.Impairment, v netsim.BitRate) { i.Bandwidth = v })),
		"bandwidth", "what each player can send, such as 256kbit or 2Mbps")
	flags.BoolVar(&o.air, "air", false, "all players share one 802.11g channel, with no loss unless you add it")
	flags.Var(cli.Duration(&o.base.Outage), "outage", "stop that channel once for so long, such as 300ms; implies --air")
	flags.Var(cli.Duration(&o.base.Duration), "duration", "measured time of each run (default 4s)")
	flags.Var(cli.Value("N", o.setSeed), "seed", "decides which packets suffer (default 1)")
	flags.BoolVar(&o.json, "json", false, "print the results as a JSON array")
	_ = cmd.RegisterFlagCompletionFunc("profile", // the flag exists
		cobra.FixedCompletions([]string{"wired", "wifi", "bad-wifi", "congested"}, cobra.ShellCompDirectiveNoFileComp))
}

// scenarios is every profile at every loss.
func (o *benchOptions) scenarios() ([]bench.Scenario, error) {
	profiles, losses := o.profiles, o.losses
	sharesAir := o.air || o.base.Outage != 0
	if len(profiles) == 0 {
		profiles = []string{""}
		if len(losses) == 0 && !sharesAir {
			losses = []float64{0, 0.05, 0.1, 0.3}
		}
	}
	var scenarios []bench.Scenario
	for _, profile := range profiles {
		s := o.base
		name := profile
		if sharesAir {
			name, s.Radio = strings.TrimSpace("802.11g "+profile), netsim.Radio80211g()
		}
		s.Name = name
		s.Impairment, _ = bench.Profile(profile, s.Players) // without a name, a perfect link
		for _, change := range o.changes {
			change(&s.Impairment)
		}
		if err := s.Check(); err != nil {
			return nil, err
		}
		if len(losses) == 0 {
			scenarios = append(scenarios, s)
		}
		for _, loss := range losses {
			s.Name, s.Impairment.Loss = strings.TrimSpace(fmt.Sprintf("%s %.4g%% loss", name, 100*loss)), loss
			scenarios = append(scenarios, s)
		}
	}
	return scenarios, nil
}

func appendEach[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(item))
			if err != nil {
				return err
			}
			*list = append(*list, value)
		}
		return nil
	}
}

func override[T any](o *benchOptions, parse func(string) (T, error), set func(*netsim.Impairment, T)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		o.changes = append(o.changes, func(imp *netsim.Impairment) { set(imp, value) })
		return err
	}
}

func (o *benchOptions) setSeed(text string) (err error) {
	if o.base.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("use a whole number from 0 up")
	}
	return nil
}

func parseProfile(name string) (string, error) {
	_, err := bench.Profile(name, protocol.MinMembers)
	return name, err
}

func numberBetween(text string, least, most float64) (n float64, ok bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return math.Abs(n), err == nil && least <= n && n <= most // "-0" is 0
}

// parsePercent returns a share from 0 to 1.
func parsePercent(text string) (float64, error) {
	percent, ok := numberBetween(strings.TrimSuffix(text, "%"), 0, 100)
	if !ok {
		return 0, errors.New("use a percentage from 0 to 100, such as 10 or 2.5%")
	}
	return percent / 100, nil
}

func parseBurst(text string) (float64, error) {
	packets, ok := numberBetween(text, 0, 1000)
	if !ok {
		return 0, errors.New("use a number of packets from 0 to 1000")
	}
	return packets, nil
}

func parseDelay(text string) (time.Duration, error) {
	// With the most delay and the most jitter, a handshake still ends before it times out.
	const most = 500 * time.Millisecond
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > most {
		return 0, errors.New("use a time from 0 to 500ms with its unit, such as 10ms")
	}
	return d, nil
}

// parseRate reads bits a second, or bytes after a capital B. A bare number is
// refused, since it could mean either.
func parseRate(text string) (netsim.BitRate, error) {
	if text == "0" {
		return 0, nil
	}
	unit := strings.TrimLeft(text, "0123456789. ")
	number, ok := numberBetween(strings.TrimSuffix(text, unit), 0, math.MaxFloat64)
	if short, isBytes := strings.CutSuffix(strings.TrimSuffix(strings.TrimSuffix(unit, "/s"), "ps"), "B"); isBytes {
		number, unit = 8*number, short+"bit"
	}
	unit = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(unit), "/s"), "ps")
	bits := number * map[string]float64{
		"bit": 1, "b": 1, "kbit": 1e3, "kb": 1e3, "k": 1e3, "mbit": 1e6, "mb": 1e6, "m": 1e6, "gbit": 1e9, "gb": 1e9, "g": 1e9,
	}[unit]
	if !ok || bits < 1e3 || bits > 1e12 {
		return 0, errors.New("use a rate from 1kbit up with its unit, such as 256kbit, 2Mbps or 50kB/s, or 0 for no limit")
	}
	return netsim.BitRate(math.Round(bits)), nil
}
