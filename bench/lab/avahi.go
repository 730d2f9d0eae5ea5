package lab

import (
	"context"
	"fmt"
	"io"
	"os/exec"
)

// Avahi is an Avahi daemon on one host. It has its own /run and message bus,
// so it neither needs nor touches the machine's.
type Avahi struct {
	holder *exec.Cmd
	input  io.Closer
}

var avahiPrograms = []string{"avahi-daemon", "avahi-browse", "avahi-publish", "dbus-daemon", "dbus-send"}

// The script reports once the daemon's state is 2, "running", and ends both
// daemons when its input ends.
const avahiScript = `
mount -t tmpfs tmpfs /run
mkdir /run/dbus
printf '[server]\nhost-name=%s\n[wide-area]\nenable-wide-area=no\n' "$1" >/run/avahi.conf
trap 'kill $bus $avahi; wait' EXIT
await() {
	for try in $(seq 1000); do "$@" && return; sleep 0.02; done
	cat /run/log >&2
	exit 1
}
running() {
	dbus-send --system --print-reply --dest=org.freedesktop.Avahi / org.freedesktop.Avahi.Server.GetState 2>&1 | grep -q 'int32 2'
}
dbus-daemon --system --nofork --nopidfile >>/run/log 2>&1 &
bus=$!
await test -S /run/dbus/system_bus_socket
avahi-daemon --file=/run/avahi.conf --no-drop-root --no-chroot --no-rlimits >>/run/log 2>&1 &
avahi=$!
await running
echo ready
cat`

// StartAvahi starts Avahi on a host, under the name host<n>.local, and waits
// until it runs. The error matches ErrUnavailable if it is not installed.
func (l *Lab) StartAvahi(h Host) (*Avahi, error) {
	if err := findPrograms(avahiPrograms...); err != nil {
		return nil, err
	}
	holder := l.Command(context.Background(), h, "unshare", "--mount", "sh", "-ec", avahiScript, "sh", fmt.Sprint("host", h))
	input, err := startHolder(holder)
	if err != nil {
		return nil, fmt.Errorf("start Avahi on lab host %d: %w", h, err)
	}
	return &Avahi{holder: holder, input: input}, nil
}

// Command is exec.CommandContext for a client of this daemon, such as
// avahi-browse or avahi-publish.
func (a *Avahi) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	enter := []string{fmt.Sprint("--target=", a.holder.Process.Pid), "--net", "--mount", "--", program}
	return exec.CommandContext(ctx, "nsenter", append(enter, args...)...)
}

// Close stops the daemon.
func (a *Avahi) Close() {
	_ = a.input.Close()
	_ = a.holder.Wait()
}
