package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/protocol"
)

var usualPorts = fmt.Sprintf("%d-%d", protocol.FirstPort, protocol.LastPort)

// firewallAdvice is lines of prose, and indented lines that are commands.
func (f *Findings) firewallAdvice() []string {
	switch f.system {
	case "windows":
		return []string{
			"To let isle-lan through the firewall on Windows, open Windows Security > Firewall & network protection >",
			"Allow an app through firewall, and tick isle-lan for private and public networks. Or, as administrator:",
			fmt.Sprintf("  netsh advfirewall firewall add rule name=isle-lan dir=in action=allow protocol=UDP localport=\"%d,%s\" remoteip=localsubnet",
				mdnsPort, usualPorts),
		}
	case "darwin":
		const tool = "  sudo /usr/libexec/ApplicationFirewall/socketfilterfw "
		program := "'" + strings.ReplaceAll(cli.Printable(cmp.Or(f.program, "/path/to/isle-lan")), "'", `'\''`) + "'"
		return []string{
			"To let isle-lan through the firewall on macOS, open System Settings > Network > Firewall > Options,",
			"and allow incoming connections for isle-lan. Or:",
			tool + "--add " + program,
			tool + "--unblockapp " + program,
		}
	}
	return f.linuxAdvice()
}

// linuxAdvice prefers the front ends, which would overwrite a rule made behind their backs.
func (f *Findings) linuxAdvice() (lines []string) {
	const intro = "To let isle-lan through the firewall on Linux with "
	has := func(tool string) bool { return slices.Contains(f.firewallTools, tool) }
	colonPorts := fmt.Sprintf("%d,%d:%d", mdnsPort, protocol.FirstPort, protocol.LastPort)
	if has("ufw") {
		lines = append(lines, intro+"ufw:", "  sudo ufw allow "+colonPorts+"/udp")
	}
	if has("firewall-cmd") {
		lines = append(lines, intro+"firewalld:",
			fmt.Sprintf("  sudo firewall-cmd --permanent --add-port=%d/udp --add-port=%s/udp", mdnsPort, usualPorts),
			"  sudo firewall-cmd --reload")
	}
	switch {
	case lines != nil:
		return lines
	case has("nft"):
		return []string{
			intro + "nftables, until the next restart:",
			fmt.Sprintf("  sudo nft insert rule inet filter input udp dport '{ %d, %s }' accept", mdnsPort, usualPorts),
			`If "sudo nft list chains" shows the input hook elsewhere, put its table and chain for "inet filter input".`,
		}
	case has("iptables"):
		return []string{intro + "iptables, until the next restart:", "  sudo iptables -I INPUT -p udp -m multiport --dports " + colonPorts + " -j ACCEPT"}
	}
	return []string{fmt.Sprintf("To let isle-lan through a firewall, allow incoming UDP on ports %d and %s.", mdnsPort, usualPorts)}
}

func (f *Findings) portOwnerCommand(port int) string {
	switch f.system {
	case "windows":
		return fmt.Sprintf("netstat -ano -p UDP | findstr :%d", port)
	case "linux":
		return fmt.Sprintf("sudo ss -ulpn sport = :%d", port)
	}
	return fmt.Sprintf("sudo lsof -nP -iUDP:%d", port)
}

func (f *Findings) lacksPermission(err error) bool {
	return f.system == "darwin" && errors.Is(err, syscall.EHOSTUNREACH)
}

func forbidden(err error) bool {
	return errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.EACCES)
}

// sendAdvice is the next step when this machine would not send.
func (f *Findings) sendAdvice(err error) string {
	switch {
	case f.lacksPermission(err):
		return "macOS gives this error to programs without the Local Network permission. In System Settings > Privacy & Security > " +
			"Local Network, switch on the app that runs isle-lan, such as Terminal, and start that app again."
	case forbidden(err):
		return "A firewall or a VPN on this machine forbids it. Allow outgoing UDP to the local network, or switch the VPN off."
	}
	return "Check that this machine is on the same network as the others, and that no VPN shuts that network out."
}
