package lan_test

import (
	"testing"

	"github.com/isle-lan/isle-lan/lan"
)

func TestProbeGivesAMembersHostAndFingerprint(t *testing.T) {
	// The second hash is a test vector of FNV-1a.
	for fingerprint, hash := range map[string]uint64{"": 0, "foobar": 0x85944171f73967e8} {
		cfg := onLoopback(t)
		cfg.Fingerprint = fingerprint
		host := join(t, "den", cfg)
		cfg = onLoopback(t, host)
		cfg.Fingerprint = fingerprint
		for _, member := range []*lan.Session{host, join(t, "den", cfg)} {
			answer, err := lan.Probe(t.Context(), localAddr(member))
			must(t, err)
			if answer.Member != member.ID() || answer.Host != host.ID() || answer.Fingerprint != hash {
				t.Errorf("fingerprint %q, host %d: got %+v", fingerprint, host.ID(), answer)
			}
		}
	}
}
