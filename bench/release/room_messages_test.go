package release_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const mebibyte = 1 << 20

// Types of the game's messages.
const click, emote = 8, 9

func gameHeader(messageType byte, from *member, target protocol.MemberID) []byte {
	const senderAt, targetAt, headerSize = 2, 10, 14
	header := make([]byte, headerSize)
	header[0] = messageType
	binary.LittleEndian.PutUint32(header[senderAt:], uint32(from.id))
	binary.LittleEndian.PutUint32(header[targetAt:], uint32(target))
	return header
}

// send sends a message of the game, of 14 bytes or more, and notes who must get it.
func (r *room) send(from *member, channel lan.Channel, target protocol.MemberID, size int) {
	from.tell("send %d %d %x", channel, target, r.expect(from, channel, target, size))
}

// sendBulk is send, so many times. A Go member makes the bytes itself, which spares the hex.
func (r *room) sendBulk(from *member, channel lan.Channel, target protocol.MemberID, count, size int) {
	if from.language != cPeer {
		from.tell("bulk %s", r.expectBulk(from, channel, target, count, size))
		return
	}
	for range count {
		r.send(from, channel, target, size)
	}
}

// sendBulkAside is sendBulk for a Go member that goes on with its next commands while it waits.
func (r *room) sendBulkAside(from *member, channel lan.Channel, target protocol.MemberID, count, size int) {
	from.tell("aside %s", r.expectBulk(from, channel, target, count, size))
}

func (r *room) expectBulk(from *member, channel lan.Channel, target protocol.MemberID, count, size int) (words string) {
	words = fmt.Sprintf("%d %d %x %d %d %d", channel, target, gameHeader(emote, from, target), size, r.serial+1, count)
	for range count {
		r.expect(from, channel, target, size)
	}
	return words
}

// expect makes the next message, and notes who must get it.
func (r *room) expect(from *member, channel lan.Channel, target protocol.MemberID, size int) []byte {
	r.serial++
	var seed [32]byte
	binary.LittleEndian.PutUint32(seed[:], uint32(r.serial))
	data := make([]byte, size)
	body := data[copy(data, gameHeader(emote, from, target)):]
	_, _ = rand.NewChaCha8(seed).Read(body) // it cannot fail

	text, on := describe(data), stream{from.id, channel}
	for _, to := range r.present() {
		addressed := target == to.id || target == toOthers && to != from || target == toHost && to.id == from.host
		if addressed && to.uses(channel) {
			to.awaited[on] = append(to.awaited[on], text)
		}
	}
	return data
}

// describe gives a message as members report it.
func describe(data []byte) string {
	if len(data) > consoleMessage {
		return fmt.Sprint(len(data), ":", crc32.ChecksumIEEE(data))
	}
	return hex.EncodeToString(data)
}

// awaitQueued waits until a Go member's session, or a game's socket, has taken so many messages in all.
func (r *room) awaitQueued(m *member, count int) {
	r.t.Helper()
	r.await(fmt.Sprint(m, " to queue ", count, " messages"), func() bool { return len(m.reported("queued")) >= count })
}

// awaitStream waits for all that one member was to get from another on a channel.
func (r *room) awaitStream(from, to *member, channel lan.Channel) {
	r.t.Helper()
	r.await(fmt.Sprint(to, " to have the messages of ", from), func() bool { return to.lacks(from, channel) == 0 })
}

func (r *room) awaitMessages() {
	r.t.Helper()
	r.await("every message", func() bool {
		return all(r.present(), func(m *member) bool {
			for _, messages := range m.awaited {
				if len(messages) > 0 {
					return false
				}
			}
			return true
		})
	})
}
