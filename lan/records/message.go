package records

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// The format is laid out in docs/records.md.
const (
	maxMessageBytes = 8 << 10
	headerBytes     = 5 // kind and chunk number
	entryHeadBytes  = 3 // the lengths of key and value
	deletedLength   = 0xFFFF
)

type messageKind uint8

const (
	kindOpen messageKind = 1 + iota
	kindChunk
	kindAck
)

// chunkNumber pairs an ack with its chunk. It is only ever compared for equality.
type chunkNumber uint32

type message struct {
	kind    messageKind
	number  chunkNumber // chunk and ack
	entries []entry     // chunk
}

type entry struct {
	key, value string
	deleted    bool
}

var errMalformed = errors.New("malformed records message")

func (e entry) size() int { return entryHeadBytes + len(e.key) + len(e.value) }

func (m message) encode() []byte {
	b := []byte{byte(m.kind)}
	if m.kind == kindOpen {
		return b
	}
	b = binary.LittleEndian.AppendUint32(b, uint32(m.number))
	for _, e := range m.entries {
		length := uint16(len(e.value))
		if e.deleted {
			length = deletedLength
		}
		b = binary.LittleEndian.AppendUint16(append(b, byte(len(e.key))), length)
		b = append(append(b, e.key...), e.value...)
	}
	return b
}

// parseMessage gives only the kind of a message that a later release may define.
func parseMessage(b []byte) (message, error) {
	if len(b) == 0 || len(b) > maxMessageBytes {
		return message{}, fmt.Errorf("%w: %d bytes, and it must have 1 to %d", errMalformed, len(b), maxMessageBytes)
	}
	m := message{kind: messageKind(b[0])}
	if m.kind != kindChunk && m.kind != kindAck {
		return m, nil
	}
	if len(b) < headerBytes {
		return message{}, fmt.Errorf("%w: it ends inside its number", errMalformed)
	}
	m.number = chunkNumber(binary.LittleEndian.Uint32(b[1:]))
	for rest := b[headerBytes:]; m.kind == kindChunk && len(rest) > 0; {
		e, err := parseEntry(rest)
		if err != nil {
			return message{}, err
		}
		m.entries, rest = append(m.entries, e), rest[e.size():]
	}
	return m, nil
}

func parseEntry(b []byte) (entry, error) {
	if len(b) < entryHeadBytes {
		return entry{}, fmt.Errorf("%w: it ends inside an entry's lengths", errMalformed)
	}
	keyBytes, valueBytes, body := int(b[0]), int(binary.LittleEndian.Uint16(b[1:])), b[entryHeadBytes:]
	deleted := valueBytes == deletedLength
	if deleted {
		valueBytes = 0
	}
	if err := checkSizes(keyBytes, valueBytes); err != nil {
		return entry{}, err
	}
	if len(body) < keyBytes+valueBytes {
		return entry{}, fmt.Errorf("%w: it ends inside an entry", errMalformed)
	}
	return entry{key: string(body[:keyBytes]), value: string(body[keyBytes:][:valueBytes]), deleted: deleted}, nil
}
