package trial

import (
	"encoding/binary"
	"math"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// stateTail is what today's game puts after the 43 bytes: two animations, a name, a look and flags.
	stateTail = "\x00\x00Pepper\x00\x00\x00\x00\x00\x40\x33\x44\x00"
	stateSize = protocol.StateSize + len(stateTail)

	// A state carries its sender in its speed and its number in its height, in steps that a float holds exactly.
	leastSpeed = 4
	speedStep  = 1.0 / 32
	heightStep = 1.0 / 1024

	messageSize = 32
	messageType = 9 // the game's emote
)

// stateBody is a player who walks in a circle.
func stateBody(sender, number int) []byte {
	const radius = 20
	speed := leastSpeed + float64(sender)*speedStep
	sin, cos := math.Sincos(float64(sender) + float64(number)*protocol.StateInterval.Seconds()*speed/radius)
	body, err := protocol.State{
		Actor: protocol.Pepper, Vehicle: protocol.OnFoot, Speed: float32(speed),
		Position:  protocol.Vector{float32(radius * cos), float32(number) * heightStep, float32(radius * sin)},
		Direction: protocol.Vector{float32(-sin), 0, float32(cos)}, Up: protocol.Vector{0, 1, 0},
	}.AppendBinary(nil)
	if err != nil {
		panic(err)
	}
	return append(body, stateTail...)
}

func parseState(body []byte) (sender, number int, ok bool) {
	var state protocol.State
	if len(body) != stateSize || state.UnmarshalBinary(body[:protocol.StateSize]) != nil {
		return 0, 0, false
	}
	return int((state.Speed - leastSpeed) / speedStep), int(state.Position[1] / heightStep), true
}

func messageBytes(number int) []byte {
	message := make([]byte, member.GameHeader, messageSize)
	message[0] = messageType
	message = binary.LittleEndian.AppendUint32(message, uint32(number))
	for len(message) < messageSize {
		message = append(message, byte(number*len(message)))
	}
	return message
}

func parseMessage(message []byte) (number int, ok bool) {
	if len(message) != messageSize {
		return 0, false
	}
	number = int(binary.LittleEndian.Uint32(message[member.GameHeader:]))
	return number, string(message[member.GameHeader:]) == string(messageBytes(number)[member.GameHeader:])
}
