package records

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/isle-lan/isle-lan/lan"
)

func chunk(entries ...entry) []byte {
	return message{kind: kindChunk, number: 7, entries: entries}.encode()
}

func TestMessagesAreLaidOutAsDocumented(t *testing.T) {
	for want, got := range map[string][]byte{
		"01":             message{kind: kindOpen}.encode(),
		"03 07 00 00 00": message{kind: kindAck, number: 7}.encode(),
		"02 07 00 00 00 01 ff ff 78 02 01 00 68 70 39": chunk(entry{key: "x", deleted: true}, entry{key: "hp", value: "9"}),
	} {
		if fmt.Sprintf("% x", got) != want {
			t.Errorf("got % x, want %s", got, want)
		}
	}
}

// sink is a session that takes everything.
type sink struct{}

func (sink) Send(lan.Recipient, lan.Channel, []byte) error { return nil }
func (sink) Err() error                                    { return nil }

// reader is member 1, to whom member 2 sends whatever a test likes.
type reader struct {
	*Store
	watched table
}

func newReader() reader {
	r := reader{newStore(sink{}, 1), table{}}
	r.Handle(lan.Event{Kind: lan.Arrived, Member: 2})
	r.take(chunk(entry{key: "old", value: "1"}))
	return r
}

func (r reader) take(data []byte) {
	for _, c := range r.Handle(lan.Event{Kind: lan.Message, Member: 2, Channel: Channel, Data: data}) {
		r.watched.follow(c)
	}
}

func (t table) follow(c Change) {
	if t[c.Key] = string(c.Value); c.Deleted {
		delete(t, c.Key)
	}
}

func (s *Store) copyOf(member memberID) table {
	t := table{}
	for key, value := range s.All(member) {
		t[key] = string(value)
	}
	return t
}

type badMessage struct {
	data []byte
	want error
}

func badMessages() map[string]badMessage {
	var many []entry
	for i := range MaxKeys {
		many = append(many, entry{key: fmt.Sprint(i)})
	}
	full := entry{value: strings.Repeat("v", MaxValueBytes)}
	return map[string]badMessage{
		"empty":         {nil, errMalformed},
		"over 8 KiB":    {chunk(full, full, full, full, full, full, full, full), errMalformed},
		"cut number":    {chunk()[:4], errMalformed},
		"cut lengths":   {chunk(full)[:7], errMalformed},
		"cut value":     {chunk(full)[:100], errMalformed},
		"long key":      {chunk(entry{key: strings.Repeat("k", MaxKeyBytes+1)}), ErrKeyTooLong},
		"large value":   {chunk(entry{value: full.value + "v"}), ErrValueTooLarge},
		"too many keys": {chunk(many...), ErrTooManyKeys},
	}
}

func TestBadMessageDropsItsSendersRecordsUntilItOpensAgain(t *testing.T) {
	for name, bad := range badMessages() {
		t.Run(name, func(t *testing.T) {
			r, later := newReader(), chunk(entry{key: "later"})
			r.take(bad.data)
			r.take(later)
			if err := r.Refused(2); !errors.Is(err, bad.want) || len(r.All(2))+len(r.watched) > 0 {
				t.Fatalf("error %v, want %v; held %v, watched %v", err, bad.want, r.All(2), r.watched)
			}
			r.take(message{kind: kindOpen}.encode())
			r.take(later)
			if _, ok := r.Get(2, "later"); !ok || r.Refused(2) != nil {
				t.Fatalf("still refused: %v", r.Refused(2))
			}
		})
	}
}

func TestUnknownKindIsSkipped(t *testing.T) {
	r := newReader()
	r.take([]byte{200, 1, 2})
	if value, _ := r.Get(2, "old"); string(value) != "1" || r.Refused(2) != nil {
		t.Fatalf("value %q, error %v", value, r.Refused(2))
	}
}

func FuzzMessage(f *testing.F) {
	for _, bad := range badMessages() {
		f.Add(bad.data)
	}
	f.Add(chunk(entry{key: "old", deleted: true}, entry{key: "k", value: "v"}))
	f.Add(message{kind: kindAck}.encode())
	f.Add(message{kind: kindOpen}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := parseMessage(data); err == nil && m.kind == kindChunk && !bytes.Equal(m.encode(), data) {
			t.Fatalf("% x came back as % x", data, m.encode())
		}
		synctest.Test(t, func(t *testing.T) {
			r := newReader()
			r.take(data)
			held := r.copyOf(2)
			if len(held) > MaxKeys || len(r.All(1)) > 0 || !maps.Equal(held, r.watched) {
				t.Fatalf("held %v, watched %v, own %v", held, r.watched, r.All(1))
			}
			for key, value := range held {
				if len(key) > MaxKeyBytes || len(value) > MaxValueBytes {
					t.Fatalf("holds %d bytes under a key of %d", len(value), len(key))
				}
			}
		})
	})
}
