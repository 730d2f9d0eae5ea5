package main

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/isle-lan/isle-lan/protocol"
)

// messageNumber counts a member's messages from 1.
type messageNumber uint32

const numberSize = 4

// message follows, in size and in every byte, from its sender and number. One
// in 64 takes several datagrams.
func message(sender protocol.MemberID, number messageNumber) []byte {
	noise := rand.New(rand.NewPCG(uint64(sender), uint64(number)))
	size := noise.IntN(200)
	if noise.IntN(64) == 0 {
		size = noise.IntN(20_000)
	}
	return appendNoise(binary.LittleEndian.AppendUint32(nil, uint32(number)), noise, size)
}

func numberOf(data []byte) messageNumber {
	if len(data) < numberSize {
		return 0
	}
	return messageNumber(binary.LittleEndian.Uint32(data))
}

// state follows from its sender and sequence, and so do its extra bytes.
func state(sender protocol.MemberID, sequence protocol.Sequence) (s protocol.State, extra []byte) {
	noise := rand.New(rand.NewPCG(uint64(sequence), uint64(sender)))
	s = protocol.State{
		Actor: protocol.Pepper, Vehicle: protocol.OnFoot, Position: protocol.Vector{noise.Float32(), 0, noise.Float32()},
		Direction: protocol.Vector{0, 0, 1}, Up: protocol.Vector{0, 1, 0},
	}
	return s, appendNoise(nil, noise, noise.IntN(protocol.MaxExtraBytes+1))
}

func appendNoise(b []byte, noise *rand.Rand, size int) []byte {
	end := len(b) + size
	for len(b) < end {
		b = binary.LittleEndian.AppendUint64(b, noise.Uint64())
	}
	return b[:end]
}
