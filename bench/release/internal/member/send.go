package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// send takes CHANNEL TARGET HEX, and waits while the links are busy. The target
// is the game's: 0 for the others, 0xFFFFFFFF for the host, or a member.
func (m *member) send(words string) error {
	var (
		channel lan.Channel
		target  protocol.MemberID
		data    []byte
	)
	if _, err := fmt.Sscanf(words, "%d %d %x", &channel, &target, &data); err != nil {
		return err
	}
	return m.queue(channel, target, data)
}

// sendBulk takes CHANNEL TARGET HEX SIZE SERIAL COUNT. Each message is the header
// in HEX, and then ChaCha8's bytes for its serial number, which counts up.
func (m *member) sendBulk(words string) error {
	var (
		channel             lan.Channel
		target              protocol.MemberID
		header              []byte
		size, serial, count int
	)
	if _, err := fmt.Sscanf(words, "%d %d %x %d %d %d", &channel, &target, &header, &size, &serial, &count); err != nil {
		return err
	}
	data := make([]byte, size)
	body := data[copy(data, header):]
	for i := range count {
		var seed [32]byte
		binary.LittleEndian.PutUint32(seed[:], uint32(serial+i))
		_, _ = rand.NewChaCha8(seed).Read(body) // it cannot fail
		if err := m.queue(channel, target, data); err != nil {
			return err
		}
	}
	return nil
}

// sendBulkAside is sendBulk, while further commands go on.
func (m *member) sendBulkAside(words string) error {
	go func() {
		if err := m.sendBulk(words); err != nil {
			log.Fatal(err)
		}
	}()
	return nil
}

func (m *member) queue(channel lan.Channel, target protocol.MemberID, data []byte) error {
	to := lan.To(target)
	switch target {
	case 0:
		to = lan.ToAll
	case 0xFFFFFFFF:
		to = lan.ToHost
	}
	begun := time.Now()
	if err := m.session.SendWait(context.Background(), to, channel, data); err != nil {
		return err
	}
	report(line{Event: "queued", Channel: channel, At: begun})
	return nil
}
