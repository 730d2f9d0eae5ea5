package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/isleini"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	"github.com/isle-lan/isle-lan/protocol"
)

type serveOptions struct {
	network cli.Network
	listen  string
	origins []string
}

func serveCommand() *cobra.Command {
	o := serveOptions{listen: "127.0.0.1:8787"}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway alone, for games that you start yourself",
		Long: "Let games onto the LAN that \"play\" cannot start, such as one on a phone or in a browser.\n" +
			"Prints the lines for their isle.ini, then logs who comes and goes until Ctrl-C.",
		Example: "  isle-lan serve --listen :8787\n  isle-lan serve --allow-origin http://localhost:8080",
		Args:    cli.NoArgs,
		RunE:    o.run,
	}
	cmd.Flags().Var(cli.Value("[HOST]:PORT", o.setListen), "listen",
		"where games connect; :8787 admits other devices too (default "+o.listen+")")
	cmd.Flags().Var(cli.Value("ORIGIN", o.addOrigin), "allow-origin",
		"admit the game in a web page from here, such as http://localhost:8080 (repeatable)")
	o.network.AddFlags(cmd)
	return cmd
}

func (o *serveOptions) setListen(text string) error {
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return errors.New("use 127.0.0.1:8787 for this machine, or :8787 for other devices too")
	}
	o.listen = text
	return nil
}

// addOrigin tries the origin on a gateway that opens no socket.
func (o *serveOptions) addOrigin(text string) error {
	trial, err := gateway.New(gateway.Config{LAN: lan.Config{NoDiscovery: true}, AllowOrigins: []string{text}})
	if err != nil {
		return err
	}
	o.origins = append(o.origins, text)
	return trial.Close()
}

// confineToLoopback holds the listener, too, to an --interface that keeps all
// traffic on this machine.
func (o *serveOptions) confineToLoopback(notes io.Writer) error {
	host, port, _ := net.SplitHostPort(o.listen) // setListen has checked it
	if peer, _ := lan.ParsePeer(host); peer.Local() || !o.network.LoopbackOnly() {
		return nil
	}
	if host != "" && !net.ParseIP(host).IsUnspecified() {
		return cli.Usagef("--listen %s is not on the loopback interface: use 127.0.0.1, or add another --interface", o.listen)
	}
	o.listen = net.JoinHostPort("127.0.0.1", port)
	cli.Notef(notes, "--interface names only the loopback device, so other devices cannot connect")
	return nil
}

func (o *serveOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.network.Check(); err != nil {
		return err
	}
	if err := o.confineToLoopback(cmd.ErrOrStderr()); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address or port with --listen", err)
	}
	defer listener.Close()

	log := newGatewayLog(cmd.ErrOrStderr(), cmd.ErrOrStderr())
	log.nameRooms = true
	return runGateway(listener, o.network, o.origins, log, func(failed <-chan error) error {
		addresses := o.reachable(listener.Addr().(*net.TCPAddr).AddrPort(), cmd.ErrOrStderr())
		if _, err := cmd.OutOrStdout().Write(settingsFor(addresses)); err != nil {
			return err
		}
		select {
		case err := <-failed:
			return err
		case <-cmd.Context().Done():
			return nil
		}
	})
}

// reachable lists what games can connect to, the likeliest first.
func (o *serveOptions) reachable(listening netip.AddrPort, notes io.Writer) (addresses []netip.AddrPort) {
	ip := listening.Addr().Unmap()
	if !ip.IsUnspecified() {
		if ip.Is6() {
			cli.Notef(notes, "only the game in a browser can connect to an IPv6 address")
		}
		return []netip.AddrPort{netip.AddrPortFrom(ip, listening.Port())}
	}
	ips := lanAddresses(o.network.Interfaces)
	if len(ips) == 0 {
		cli.Notef(notes, "no IPv4 address on a LAN was found, so the lines below work only on this machine")
		ips = append(ips, netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	for _, ip := range ips {
		addresses = append(addresses, netip.AddrPortFrom(ip, listening.Port()))
	}
	return addresses
}

// lanAddresses are the IPv4 addresses of the named interfaces, or of all. Those
// of tunnels and unplugged bridges come last.
func lanAddresses(names []string) []netip.Addr {
	var likely, others []netip.Addr
	all, _ := net.Interfaces() // the caller says so if nothing is found
	for _, each := range all {
		if each.Flags&(net.FlagUp|net.FlagLoopback) != net.FlagUp || len(names) > 0 && !slices.Contains(names, each.Name) {
			continue
		}
		addresses, _ := each.Addrs()
		for _, address := range addresses {
			const plugged = net.FlagRunning | net.FlagBroadcast
			switch prefix, _ := netip.ParsePrefix(address.String()); {
			case !prefix.Addr().Is4():
			case each.Flags&plugged == plugged && prefix.Addr().IsPrivate():
				likely = append(likely, prefix.Addr())
			default:
				others = append(others, prefix.Addr())
			}
		}
	}
	return append(likely, others...)
}

// settingsFor can be appended to an isle.ini as it is: the last duplicate wins.
func settingsFor(addresses []netip.AddrPort) []byte {
	var file isleini.File
	file.Connect("ws://"+addresses[0].String(), protocol.DefaultRoom)
	text := append([]byte("; Add these lines to the end of the game's isle.ini.\n"), file.Bytes()...)
	for _, address := range addresses[1:] {
		text = fmt.Appendf(text, "; From another of this machine's networks, use ws://%s\n", address)
	}
	return text
}
