package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

const mtu = 1500

// restartIsolated runs this program again, in a network namespace of its own.
func restartIsolated(ctx context.Context, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, append([]string{roleIsolated}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot make a network namespace (%w): run as root", err)
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("the run is incomplete: %w", err)
	}
	return nil
}

// prepareLoopback makes lo carry what an Ethernet would: packets of at most 1,500
// bytes, one at a time. Otherwise one loss would take up to 64 KiB.
func prepareLoopback(ctx context.Context) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, iface := range interfaces {
		if iface.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is up, so this namespace is not new: leave out the argument %q", iface.Name, roleIsolated)
		}
	}
	if _, err := command(ctx, "", "ip", "link", "set", "lo", "up", "mtu", strconv.Itoa(mtu), "gso_max_segs", "1"); err != nil {
		return err
	}
	// TCP gets its mode for games, and no connection inherits the losses of an earlier one.
	return errors.Join(
		os.WriteFile("/proc/sys/net/ipv4/tcp_thin_linear_timeouts", []byte("1"), 0),
		os.WriteFile("/proc/sys/net/ipv4/tcp_no_metrics_save", []byte("1"), 0),
	)
}

func command(ctx context.Context, input, program string, args ...string) ([]byte, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w %s", program, err, strings.TrimSpace(complaint.String()))
	}
	return output, nil
}

// traffic counts packets as they were sent: with IP headers, and dropped or not.
type traffic struct{ packets, bytes, dropped int64 }

// reading is each transport's traffic up to a moment.
type reading struct {
	at time.Time
	of map[transport.Name]traffic
}

// setLoss drops a share of all packets, and counts those to and from each
// transport's ports. They are dropped on arrival, so no sender is told.
func setLoss(ctx context.Context, percent int, ports map[transport.Name][]uint16) error {
	var rules strings.Builder
	fmt.Fprintf(&rules, "table ip bench\ndelete table ip bench\ntable ip bench\n"+
		"add chain ip bench arrive { type filter hook prerouting priority raw; }\n"+
		"add rule ip bench arrive ip length > %d counter comment \"oversized\"\n", mtu)
	if percent > 0 {
		fmt.Fprintf(&rules, "add rule ip bench arrive numgen random mod 100 < %d meta mark set 1\n", percent)
	}
	for name, list := range ports {
		protocol, set := "udp", strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",")
		if name == transport.WebSocket {
			protocol = "tcp"
		}
		for _, end := range []string{"sport", "dport"} {
			rule := fmt.Sprintf("add rule ip bench arrive %s %s { %s }", protocol, end, set)
			fmt.Fprintf(&rules, "%[1]s counter comment \"sent %[2]s\"\n%[1]s meta mark 1 counter comment \"dropped %[2]s\"\n", rule, name)
		}
	}
	rules.WriteString("add rule ip bench arrive meta mark 1 drop\n")
	_, err := command(ctx, rules.String(), "nft", "-f", "-")
	return err
}

func readKernelCounters(ctx context.Context) (reading, error) {
	start := time.Now()
	output, err := command(ctx, "", "nft", "--json", "list", "table", "ip", "bench")
	if err != nil {
		return reading{}, err
	}
	counts, err := parseCounters(output)
	return reading{at: start.Add(time.Since(start) / 2), of: counts}, err
}

func parseCounters(output []byte) (map[transport.Name]traffic, error) {
	var listing struct {
		Nftables []struct {
			Rule struct {
				Comment string
				Expr    []struct {
					Counter struct{ Packets, Bytes int64 }
				}
			}
		}
	}
	if err := json.Unmarshal(output, &listing); err != nil {
		return nil, fmt.Errorf("reading the counters of nft: %w", err)
	}
	counts := map[transport.Name]traffic{}
	for _, entry := range listing.Nftables {
		kind, name, _ := strings.Cut(entry.Rule.Comment, " ")
		t := counts[transport.Name(name)]
		for _, e := range entry.Rule.Expr {
			switch {
			case kind == "oversized" && e.Counter.Packets > 0:
				return nil, fmt.Errorf("%d packets were over %d bytes, so loss was not by packet", e.Counter.Packets, mtu)
			case kind == "sent":
				t.packets += e.Counter.Packets
				t.bytes += e.Counter.Bytes
			case kind == "dropped":
				t.dropped += e.Counter.Packets
			}
		}
		counts[transport.Name(name)] = t
	}
	return counts, nil
}

// removeRules spares a measurement of CPU the cost of the filter.
func removeRules(ctx context.Context) error {
	_, err := command(ctx, "table ip bench\ndelete table ip bench\n", "nft", "-f", "-")
	return err
}
