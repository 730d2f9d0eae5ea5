package gateway_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
)

func TestOnlyOwnNamesAndAdmittedOriginsGetIn(t *testing.T) {
	machine, err := os.Hostname()
	must(t, err)
	for _, c := range []struct {
		host, origin string
		want         error
	}{
		{"127.0.0.1", "http://127.0.0.1", nil},
		{"192.168.1.5", "http://192.168.1.5", nil},
		{"LocalHost.:8787", "", nil},
		{"[::1]:8787", "", nil},
		{machine + ":8787", "", nil},
		{"den.example:8787", "", nil},
		{"127.0.0.1:8787", "https://isle.example", nil},
		{"127.0.0.1:8787", "http://localhost:8080", nil},
		{"127.0.0.1:8787", "http://127.0.0.1", gateway.ErrOrigin},
		{"127.0.0.1:8787", "http://127.0.0.1:8080", gateway.ErrOrigin},
		{"127.0.0.1:8787", "http://isle.example", gateway.ErrOrigin},
		{"127.0.0.1:8787", "https://isle.example.other.example", gateway.ErrOrigin},
		{"127.0.0.1:8787", "null", gateway.ErrOrigin},
		{"rebound.example:8787", "http://rebound.example:8787", gateway.ErrHost},
		{"localhost.rebound.example", "", gateway.ErrHost},
		{"192.168.1.6:8787", "", gateway.ErrHost},
		{"", "", gateway.ErrHost},
	} {
		t.Run(c.host+" from "+c.origin, func(t *testing.T) {
			inHome(t, func(t *testing.T, h *home) {
				s := h.gatewayWith(0, gateway.Config{
					AllowOrigins: []string{"HTTPS://isle.example:443/", "http://localhost:8080"}, AllowHosts: []string{"Den.example"},
				})
				s.local = &net.TCPAddr{IP: net.IPv4(192, 168, 1, 5), Port: 8787}
				checkAdmission(t, s, c.host, c.origin, c.want)
			})
		})
	}
}

func checkAdmission(t *testing.T, s *site, host, origin string, want error) {
	headers := []string{"Host: " + host}
	if origin != "" {
		headers = append(headers, "Origin: "+origin)
	}
	plain, upgraded := s.ask("GET /rooms", "", headers...), s.ask("GET /room/den", "", upgrade(headers...)...)
	if want == nil {
		equal(t, "upgrade", upgraded.status, http.StatusSwitchingProtocols)
		equal(t, "CORS", plain.header.Get("Access-Control-Allow-Origin"), origin)
		equal(t, "CORP", plain.header.Get("Cross-Origin-Resource-Policy"), "cross-origin")
		return
	}
	equal(t, "upgrade", upgraded.status, http.StatusForbidden)
	equal(t, "list", plain.status, http.StatusForbidden)
	equal(t, "CORS", plain.header.Get("Access-Control-Allow-Origin"), "")
	equal(t, "cause", errors.Is(s.reported(gateway.Refused)[0].Err, want), true)
}

func TestBadConfigIsRefusedAtTheStart(t *testing.T) {
	configs := []gateway.Config{
		{LAN: lan.Config{Peers: []string{"a:b"}}},
		{LAN: lan.Config{Conn: &net.UDPConn{}}},
	}
	for _, origin := range []string{"", "*", "null", "isle.example", "localhost:80", "https://*.example", "https://isle.example/play", "http://a@b"} {
		configs = append(configs, gateway.Config{AllowOrigins: []string{origin}})
	}
	for _, cfg := range configs {
		cfg.LAN.NoDiscovery = true
		if _, err := gateway.New(cfg); err == nil {
			t.Errorf("accepted %+v", cfg)
		}
	}
}

func TestConnectionsOverTheCapAreRefusedUntilSilentOnesTimeOut(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		game := s.game()
		var silent net.Conn
		for range 127 {
			var err error
			silent, err = s.dial(t.Context(), "", "")
			must(t, err)
		}
		start := time.Now()
		got := s.ask("GET /", "")
		equal(t, "status", got.status, http.StatusServiceUnavailable)
		equal(t, "body", got.body, "Too many connections")
		equal(t, "wait", time.Since(start), 0)

		_, err := io.ReadAll(silent)
		must(t, err)
		equal(t, "patience", time.Since(start), 5*time.Second)
		synctest.Wait()
		equal(t, "status", s.ask("GET /", "").status, http.StatusOK)
		time.Sleep(time.Hour)
		game.expect()
	})
}

func TestOldestLimitIsForgottenFirst(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		for i := range 257 {
			s.ask(fmt.Sprint("POST /room/", i), `{"maxPlayers":3}`)
		}
		equal(t, "oldest", s.ask("POST /room/0", "").body, `{"maxPlayers":16}`)
		equal(t, "next", s.ask("POST /room/1", "").body, `{"maxPlayers":3}`)
	})
}

// statuses sends requests on one connection, and returns how each was answered.
func (s *site) statuses(requests string) (statuses []int) {
	conn, err := s.dial(s.t.Context(), "", "")
	must(s.t, err)
	defer conn.Close()
	go fmt.Fprint(conn, requests)
	for answers := bufio.NewReader(conn); ; {
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return statuses
		}
		response.Body.Close()
		statuses = append(statuses, response.StatusCode)
	}
}

func TestHeadersAreCappedToTheByte(t *testing.T) {
	const limit = 16 << 10
	request := func(size int, before, filler, after string) string {
		after += "\r\nHost: 127.0.0.1\r\n\r\n"
		return before + strings.Repeat(filler, size-len(before)-len(after)) + after
	}
	const padded = "GET / HTTP/1.1\r\nPad: "
	for name, c := range map[string]struct{ requests, want string }{
		"at the cap":       {request(limit, padded, "x", ""), "[200]"},
		"one byte over":    {request(limit+1, padded, "x", ""), "[431]"},
		"in spaces":        {request(20000, padded, " ", "x"), "[431]"},
		"in the query":     {request(20000, "GET /?", "x", " HTTP/1.1"), "[431]"},
		"a second request": {request(100, padded, "x", "") + request(20000, padded, "x", ""), "[200]"},
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, h *home) {
				equal(t, "statuses", fmt.Sprint(h.gateway(0).statuses(c.requests)), c.want)
			})
		})
	}
}
