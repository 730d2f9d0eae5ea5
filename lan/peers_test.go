package lan

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAMalformedPeerIsRefusedWithItsCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"misplaced bracket": {"[::1", "::1]", "[[::1]]", "[::1]x", "[::1]19970", "[::1:19970", "[den", "den]", "[", "fe80::1%eth0]"},
		"bad port":          {"den:", "den:0", "den:65536", "den:http", "[::1]:"},
		"names no machine": {
			"", "[]", ":7", ".", "a..b", ".den", "-den", "den-", "a b", "a,b", "dén", "10.0.0", "10.0.0.1.", "10.0.0.1/24", "den:1:2", "ws://den:1",
			"0.0.0.0", "::ffff:0.0.0.0", "::%lo", "224.0.0.251", strings.Repeat("x", 64), strings.Repeat("x.", 127) + "x",
		},
	} {
		for _, text := range texts {
			if _, err := ParsePeer(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gives %v, want %q", text, err, cause)
			}
		}
	}
}

func TestAPeerMayBeAnyHostName(t *testing.T) {
	for _, name := range []string{"a", "Anns-PC.local", "den.local.", "my_pc", "3ds", strings.Repeat("x", 63)} {
		if peer, err := ParsePeer(name + ":7"); err != nil || peer != (Peer{name, 7}) {
			t.Errorf("%q gives %v, %v", name, peer, err)
		}
	}
}

func TestANameIsLookedUpOftenOnlyWhileItFailsOrIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 80*time.Second)
		defer cancel()
		start := time.Now()
		second := func() int { return int(time.Since(start).Seconds()) }
		resolve := func(context.Context) ([]netip.AddrPort, error) {
			if second() < 3 {
				return nil, errors.New("no network yet")
			}
			return make([]netip.AddrPort, 1), nil
		}
		silent := func() bool { return second() > 39 && second() < 43 }
		var got []string
		for addrs, err := range follow(ctx, resolve, silent) {
			got = append(got, fmt.Sprintf("%ds %d %t", second(), len(addrs), err == nil))
		}
		const want = "0s 0 false, 2s 0 false, 4s 1 true, 34s 1 true, 40s 1 true, 42s 1 true, 72s 1 true"
		if got := strings.Join(got, ", "); got != want || second() != 80 {
			t.Errorf("after %d s got %s, want %s", second(), got, want)
		}
	})
}
