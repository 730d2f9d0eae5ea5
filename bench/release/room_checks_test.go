package release_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isle-lan/isle-lan/protocol"
)

// checkReports holds each new line of each member to the promises.
func (r *room) checkReports() {
	r.t.Helper()
	for _, m := range r.present() {
		ended := m.ended()
		for line := range strings.Lines(m.stdout.newLines()) {
			var e event
			err := json.Unmarshal([]byte(line), &e)
			if err == nil {
				err = r.take(m, e)
			}
			if err != nil {
				r.fail("%v reports %.200s: %v", m, strings.TrimSpace(line), err)
			}
		}
		if ended {
			r.fail("%v has ended", m)
		}
	}
}

// byID is nil for a member whose own first line is still unread.
func (r *room) byID(id protocol.MemberID) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.id == id }); i >= 0 {
		return r.members[i]
	}
	return nil
}

func (r *room) take(m *member, e event) error {
	sender := r.byID(e.ID)
	if _, left := m.left[e.ID]; left {
		return errors.New("that member has left")
	}
	if e.Event != "state" {
		m.log = append(m.log, e)
	}
	switch e.Event {
	case "ready":
		if m.id != 0 {
			return errors.New("it has lost its seat")
		}
		m.id = e.ID
	case "host":
		m.host = e.ID
	case "state":
		return m.takeState(sender, e)
	case "message":
		return m.takeMessage(e)
	case "leave":
		if sender == nil || !sender.gone {
			return errors.New("that member was not told to leave")
		}
		m.left[e.ID] = e.Reason
	}
	return nil
}

func (m *member) takeState(sender *member, e event) error {
	if before := m.newest[e.ID].Seq; e.Seq <= before {
		return fmt.Errorf("it had state %d already", before)
	}
	scripted := sender != nil && sender.language != command
	if scripted && !slices.ContainsFunc(sender.states, func(s state) bool { return s.is(e) }) {
		return fmt.Errorf("%v sent no such state", sender)
	}
	m.newest[e.ID] = e
	return nil
}

func (m *member) takeMessage(e event) error {
	on := stream{e.ID, e.Channel}
	if len(m.awaited[on]) == 0 || m.awaited[on][0] != e.Data {
		return errors.New("that is not the sender's next message")
	}
	m.awaited[on] = m.awaited[on][1:]
	return nil
}
