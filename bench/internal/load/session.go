package load

import (
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// SessionSender sends the workload to a session's room.
type SessionSender struct{ Session *lan.Session }

// SendState sends all of payload: a STATE body, and the rest as extra bytes.
func (s SessionSender) SendState(payload []byte) error {
	var state protocol.State
	if err := state.UnmarshalBinary(payload[:protocol.StateSize]); err != nil {
		return err
	}
	return s.Session.SendState(state, payload[protocol.StateSize:])
}

// SendMessage sends payload to all.
func (s SessionSender) SendMessage(payload []byte) error {
	return s.Session.Send(lan.ToAll, lan.DefaultChannel, payload)
}

// Deliver passes on the payload of an event, if it has one. With a scratch
// buffer of StateSize bytes it allocates nothing.
func Deliver(e *lan.Event, to Receiver, scratch []byte) {
	switch e.Kind {
	case lan.State:
		body, _ := e.State.AppendBinary(scratch[:0]) // a refused body leaves a payload that fails its check
		to.State(append(body, e.Extra.Bytes()...))
	case lan.Message:
		to.Message(e.Data)
	}
}
