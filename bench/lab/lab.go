// Package lab builds a throwaway home LAN out of Linux network namespaces:
// numbered hosts on a switch, with no router and no way off the machine.
//
// The namespaces have no names. Each lives as long as a small process that
// ends with the caller, so labs coexist and a crashed test leaves none behind.
package lab

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"strings"
)

// ErrUnavailable means that this machine lacks the system, the privilege or a
// program that a lab needs.
var ErrUnavailable = errors.New("not available on this machine")

// Host numbers a machine of the lab, from 1.
type Host int

// Switch stands for the switch where a method takes a Host. Its bridge is br0,
// and host n is plugged into its interface port<n>.
const Switch Host = 0

const maxHosts = 250

// Addr is the address of the host's eth0, 10.77.0.n in a /24.
func (h Host) Addr() netip.Addr { return netip.AddrFrom4([4]byte{10, 77, 0, byte(h)}) }

// VPNAddr is the address that AddVPN gives the host, 10.88.0.n in a /24.
func (h Host) VPNAddr() netip.Addr { return netip.AddrFrom4([4]byte{10, 88, 0, byte(h)}) }

// Lab is a LAN. Methods that take a Host panic if the lab has no such host.
type Lab struct {
	spaces []*namespace // by Host
}

// Up builds a LAN of hosts 1 to hosts, each with lo and eth0, and no default
// route. The error matches ErrUnavailable if this machine cannot have one.
func Up(hosts int) (*Lab, error) {
	if hosts < 1 || hosts > maxHosts {
		return nil, fmt.Errorf("a lab has 1 to %d hosts, not %d", maxHosts, hosts)
	}
	if err := findPrograms("ip", "nft", "nsenter", "unshare"); err != nil {
		return nil, err
	}
	l := &Lab{}
	if err := l.build(Host(hosts)); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Lab) build(last Host) error {
	for range last + 1 {
		space, err := newNamespace()
		if err != nil {
			return err
		}
		l.spaces = append(l.spaces, space)
	}
	if err := l.Run(Switch, switchScript); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	for h := Host(1); h <= last; h++ {
		if err := l.Run(h, hostScript); err != nil {
			return err
		}
		if err := l.Plug(h); err != nil {
			return err
		}
	}
	return nil
}

const switchScript = `
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
ip link add br0 up type bridge mcast_snooping 0
ip link add br1 up type bridge mcast_snooping 0
nft 'add table bridge lab
add chain bridge lab loss { type filter hook forward priority 0; }
add chain bridge lab cuts { type filter hook forward priority 1; }'`

// Duplicate address detection would keep IPv6 unusable for the first second.
const hostScript = `
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
ip link set lo up`

// Close kills whatever still runs on the hosts, and removes them.
func (l *Lab) Close() {
	for _, space := range l.spaces {
		space.close()
	}
}

// Command is exec.CommandContext on a host. The process it starts is the
// program itself, so signals reach it directly.
func (l *Lab) Command(ctx context.Context, h Host, program string, args ...string) *exec.Cmd {
	enter := []string{"--net=" + l.spaces[h].path(), "--", program}
	return exec.CommandContext(ctx, "nsenter", append(enter, args...)...)
}

// Run runs a shell script of set-up commands (ip, nft, sysctl) on a host or on
// the Switch. It stops at the first that fails, and the error has its output.
func (l *Lab) Run(h Host, script string) error {
	out, err := l.Command(context.Background(), h, "sh", "-ec", script).CombinedOutput()
	if err != nil {
		return fmt.Errorf("lab host %d: %q: %w: %s", h, script, err, strings.TrimSpace(string(out)))
	}
	return nil
}

func findPrograms(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w: %s is not installed", ErrUnavailable, program)
		}
	}
	return nil
}
