package release_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

// The targets of a message that are not one member.
const (
	toOthers protocol.MemberID = 0
	toHost   protocol.MemberID = 0xFFFFFFFF
)

// A room is the rig of a mixed case: members of any kind, each on its own host
// of a lab. Whenever it waits, it checks all that they report.
type room struct {
	t       testing.TB
	lab     *lab.Lab
	members []*member // those that have left too
	serial  int       // of the last state or message
}

// newRoom has a host for each member that is present at once. It builds the
// trees' programs first, so that no compiler runs while a room waits.
func newRoom(t testing.TB, old *tree, hosts int) *room {
	r := &room{t: t, lab: lab.New(t, hosts)}
	for _, tr := range []*tree{old, today} {
		tr.goMember(t)
		tr.cMember(t)
		tr.binary(t)
	}
	return r
}

func (r *room) present() []*member {
	return slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return m.gone })
}

func (r *room) start(k kind) *member {
	machine := lab.Host(1)
	for slices.ContainsFunc(r.present(), func(m *member) bool { return m.machine == machine }) {
		machine++
	}
	return startMember(r.t, r.lab, machine, k)
}

// add starts a member on the first free host, and waits until it has some host.
func (r *room) add(k kind) *member {
	r.t.Helper()
	m := r.start(k)
	r.members = append(r.members, m)
	r.await(fmt.Sprint(m, " to be admitted"), func() bool { return m.id != 0 && m.host != 0 })
	return m
}

// gather adds members that follow the first, in this order of admission.
func (r *room) gather(kinds ...kind) (group []*member) {
	r.t.Helper()
	for _, k := range kinds {
		group = append(group, r.add(k))
		r.awaitHost(group[0], group...)
	}
	return group
}

// refusal starts a member that must not get in, and returns what it says.
func (r *room) refusal(k kind) string {
	r.t.Helper()
	m := r.start(k)
	r.await(fmt.Sprint(m, " to be refused"), func() bool { return m.ended() || m.stdout.has("ready") })
	if m.stdout.has("ready") {
		r.fail("%v was admitted", m)
	}
	return m.stderr.String()
}

// leave waits until everyone has seen the member go.
func (r *room) leave(m *member) {
	r.t.Helper()
	m.gone = true
	if m.language == command {
		m.interrupt()
	}
	close(m.script)
	r.awaitLeave(m)
	r.await(fmt.Sprint(m, " to end"), m.ended)
}

func (r *room) awaitLeave(m *member) {
	r.t.Helper()
	r.await(fmt.Sprint(m, " to be seen leaving"), func() bool {
		return all(r.present(), func(other *member) bool { _, seen := other.left[m.id]; return seen })
	})
}

// hold makes a Go member or a game stop reading, until it is told "read".
func (r *room) hold(m *member) {
	r.t.Helper()
	before := len(m.reported("holding"))
	m.tell("hold")
	r.await(fmt.Sprint(m, " to stop reading"), func() bool { return len(m.reported("holding")) > before })
}

// limit sets the rate at which the members' machines send, or with 0 lifts it.
func (r *room) limit(bitsPerSecond int, group ...*member) {
	r.t.Helper()
	lab.Need(r.t, "tc")
	for _, m := range group {
		must(r.t, r.lab.SetRate(m.machine, bitsPerSecond))
	}
}

// chain lets each of the hosts hear only its neighbours among them.
func (r *room) chain(hosts ...lab.Host) {
	r.t.Helper()
	for i, near := range hosts {
		for _, far := range hosts[min(i+2, len(hosts)):] {
			must(r.t, r.lab.Cut(near, far))
		}
	}
}

func (r *room) awaitHost(host *member, group ...*member) {
	r.t.Helper()
	r.await(fmt.Sprint(host, " to be host"), func() bool {
		return all(group, func(m *member) bool { return m.host == host.id })
	})
}

// play shows that all who are present are one room under the host. Each sends a
// new state, and messages of three sizes to all, to the host and to each.
func (r *room) play(host *member) {
	r.t.Helper()
	r.awaitHost(host, r.present()...)
	r.exchangeStates()
	games := slices.DeleteFunc(r.present(), func(m *member) bool { return !m.uses(gameChannel) })
	for _, from := range games {
		r.send(from, gameChannel, toOthers, consoleMessage)
		if host.uses(gameChannel) {
			r.send(from, gameChannel, toHost, 2000)
		}
		for _, to := range games {
			if to != from {
				r.send(from, gameChannel, to.id, 20)
			}
		}
		r.send(from, gameChannel, toOthers, 20)
	}
	r.awaitMessages()
}

// exchangeStates also shows that everyone has arrived for everyone.
func (r *room) exchangeStates() {
	r.t.Helper()
	r.exchangeStatesAmong(r.present()...)
}

func (r *room) exchangeStatesAmong(group ...*member) {
	r.t.Helper()
	for _, m := range group {
		if m.language != command {
			r.serial++
			m.states = append(m.states, state(r.serial))
			m.tell("state %s", state(r.serial).words())
		}
	}
	for _, to := range group {
		for _, from := range group {
			before := to.newest[from.id].Seq
			r.await(fmt.Sprint(to, " to have a new state from ", from), func() bool {
				got := to.newest[from.id]
				if from.language == command {
					return from == to || got.Seq > before
				}
				return from == to || got.Seq != 0 && from.states[len(from.states)-1].is(got)
			})
		}
	}
}

func (r *room) await(what string, condition func() bool) {
	r.t.Helper()
	if !eventually(func() bool { r.checkReports(); return condition() }) {
		r.fail("waited in vain for %s", what)
	}
}

func (r *room) fail(format string, args ...any) {
	r.t.Helper()
	lines := []string{fmt.Sprintf(format, args...)}
	for _, m := range r.members {
		lines = append(lines, m.summary())
	}
	r.t.Fatalf("%s", strings.Join(lines, "\n"))
}

func all(members []*member, holds func(*member) bool) bool {
	return !slices.ContainsFunc(members, func(m *member) bool { return !holds(m) })
}
