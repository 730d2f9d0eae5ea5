package cli

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isle-lan/isle-lan/lan"
)

// Network holds the flags of a command that uses the LAN. Its values are valid.
type Network struct {
	Interfaces []string
	Peers      []string
}

// AddFlags gives cmd the flags --interface and --peer.
func (n *Network) AddFlags(cmd *cobra.Command) {
	cmd.Flags().Var(Value("NAME", n.addInterface), "interface",
		"use only this network interface; the loopback device keeps all traffic on this machine (repeatable)")
	cmd.Flags().Var(Value("HOST[:PORT]", n.addPeer), "peer",
		"also look for rooms on this machine, where discovery is blocked (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("interface", // fails only for an unknown flag
		func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			names, _ := interfaceNames()
			return names, cobra.ShellCompDirectiveNoFileComp
		})
}

// LoopbackOnly reports whether the flags keep all traffic on this machine.
func (n *Network) LoopbackOnly() bool { return n.config().LoopbackOnly() }

// Check refuses, as wrong usage, a peer that the interfaces rule out.
func (n *Network) Check() error {
	if _, err := n.config().ParsePeers(); err != nil {
		return Usagef("%w", err)
	}
	return nil
}

func (n *Network) config() *lan.Config { return &lan.Config{Interfaces: n.Interfaces, Peers: n.Peers} }

func (n *Network) addInterface(name string) error {
	names, err := interfaceNames()
	if err != nil {
		return err
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("no such interface: this machine has %s", strings.Join(names, ", "))
	}
	n.Interfaces = append(n.Interfaces, name)
	return nil
}

func (n *Network) addPeer(text string) error {
	if _, err := lan.ParsePeer(text); err != nil {
		return err
	}
	n.Peers = append(n.Peers, text)
	return nil
}

func interfaceNames() ([]string, error) {
	all, err := net.Interfaces()
	if err != nil {
		return nil, fmt.Errorf("listing the interfaces: %w", err)
	}
	names := make([]string, len(all))
	for i, each := range all {
		names[i] = each.Name
	}
	return names, nil
}
