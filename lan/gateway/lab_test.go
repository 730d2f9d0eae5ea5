package gateway_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/lan/gateway"
)

var (
	stay      = flag.Duration("stay", time.Second, "how long the real clients must stay connected; the native one pings at 40s")
	asLabHost = flag.Bool("lab-host", false, "serve a gateway and the test page; only for use inside a lab")
)

func TestMain(m *testing.M) {
	if flag.Parse(); *asLabHost {
		serveLabHost()
		return
	}
	os.Exit(m.Run())
}

// serveLabHost prints what pages report, until the lab ends it.
func serveLabHost() {
	listen := func(port string) net.Listener {
		l, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			log.Fatal(err)
		}
		return l
	}
	g, err := gateway.New(gateway.Config{AllowOrigins: []string{"http://127.0.0.1:8000"}})
	if err != nil {
		log.Fatal(err)
	}
	pages := http.NewServeMux()
	pages.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/page.html") })
	pages.HandleFunc("POST /report", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		fmt.Printf("%s\n", text)
	})
	for _, l := range []net.Listener{listen("8000"), listen("8001")} {
		go func() { log.Fatal(http.Serve(l, pages)) }()
	}
	l := listen("8787")
	fmt.Println("ready")
	log.Fatal(g.Serve(l))
}

// labRun is three hosts with a gateway each.
type labRun struct {
	t       *testing.T
	ctx     context.Context
	lab     *lab.Lab
	client  string
	reports map[lab.Host]func() string
}

func newLabRun(t *testing.T) *labRun {
	lab.Need(t, "cc")
	r := &labRun{t: t, client: filepath.Join(t.TempDir(), "client"), reports: map[lab.Host]func() string{}}
	if _, err := os.Stat("/usr/include/libwebsockets.h"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("libwebsockets-dev is not installed")
	}
	r.lab = lab.New(t, 3)
	if out, err := exec.CommandContext(t.Context(), "cc", "-Wall", "-Wextra", "-o", r.client, "testdata/client.c", "-lwebsockets").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithTimeout(t.Context(), *stay+90*time.Second)
	t.Cleanup(cancel)
	self, err := os.Executable()
	must(t, err)
	for h := lab.Host(1); h <= 3; h++ {
		r.reports[h] = r.start(r.lab.Command(r.ctx, h, self, "-lab-host"))
		equal(t, "gateway", r.reports[h](), "ready")
	}
	return r
}

// start returns a function that waits for the program's next line.
func (r *labRun) start(cmd *exec.Cmd) func() string {
	out, err := cmd.StdoutPipe()
	must(r.t, err)
	must(r.t, cmd.Start())
	r.t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	lines := bufio.NewScanner(out)
	return func() string { lines.Scan(); return lines.Text() }
}

func (r *labRun) play(hosts ...lab.Host) {
	var verdicts []func() string
	for _, h := range hosts {
		verdicts = append(verdicts, r.start(r.lab.Command(r.ctx, h, r.client, "8787", "2", fmt.Sprint(int(stay.Seconds())))))
	}
	for i, verdict := range verdicts {
		equal(r.t, fmt.Sprint("native client on host ", hosts[i]), verdict(), "ok")
	}
}

func TestLibwebsocketsClientsPlayOnThreeHosts(t *testing.T) {
	t.Parallel()
	newLabRun(t).play(1, 2, 3)
}

func TestChromiumPlaysAndAPageFromAnotherOriginIsRefused(t *testing.T) {
	t.Parallel()
	lab.Need(t, "chromium")
	profile := t.TempDir() // removed after the lab has ended the browser's children
	r := newLabRun(t)
	browser := r.lab.Command(r.ctx, 1, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--disable-dev-shm-usage", "--no-proxy-server", "--user-data-dir="+profile, fmt.Sprint("http://127.0.0.1:8000/?seconds=", stay.Seconds()))
	browser.Env = append(os.Environ(), "HOME="+profile)
	r.start(browser)
	r.play(2, 3)
	got := []string{r.reports[1](), r.reports[1]()}
	slices.Sort(got)
	equal(t, "admitted page", got[0], `8000 ok, {"rooms":[{"roomId":"den","players":3,"maxPlayers":16}]}`)
	equal(t, "foreign page", got[1], "8001 refused, no list")
}
