package member

/*
#cgo LDFLAGS: -lenet
#include <enet/enet.h>
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"
)

// States have a channel of their own, so that they never wait for a message.
const (
	enetStates = iota
	enetMessages
	enetChannels
)

// enetHost has the settings of bench/peers. It flushes each send, and is serviced on each datagram
// and every millisecond, unless it is a star's server.
type enetHost struct {
	Machine
	socket
	host  *C.ENetHost
	event *C.ENetEvent // apart, since C may not be given memory with Go pointers
	// server forwards what it receives. It reads and flushes once a frame, so ENet packs a frame's worth for each client.
	server bool
}

// runningENet is the host on whose behalf the library calls the system.
var runningENet *enetHost

func startENetMesh(m Machine) (Member, error) {
	h, err := newENetHost(m, m.Network.Members-1, false)
	if err != nil {
		return nil, err
	}
	for earlier := range m.Index {
		h.connect(earlier)
	}
	return h, nil
}

func startENetStar(m Machine) (Member, error) {
	server := m.Network.Hub()
	if m.Index == server {
		return newENetHost(m, m.Network.Members-1, true)
	}
	h, err := newENetHost(m, 1, false)
	if err != nil {
		return nil, err
	}
	h.connect(server)
	return h, nil
}

func newENetHost(m Machine, peers int, server bool) (*enetHost, error) {
	h := &enetHost{Machine: m, event: new(C.ENetEvent), server: server}
	runningENet = h
	if h.host = C.enet_host_create(nil, C.size_t(peers), enetChannels, 0, 0); h.host == nil {
		return nil, errors.New("enet_host_create failed")
	}
	h.host.randomSeed = C.enet_uint32(m.Random.Uint32()) // it was taken from the host's place in memory
	if server {
		m.every(Frame, h.service)
	} else {
		m.every(time.Millisecond, h.service)
	}
	return h, nil
}

// enetAddress has a member's index for its host.
func enetAddress(index int) C.ENetAddress { return C.ENetAddress{host: C.enet_uint32(index), port: 1} }

func (h *enetHost) connect(index int) {
	runningENet = h
	to := enetAddress(index)
	C.enet_host_connect(h.host, &to, enetChannels, 0)
	C.enet_host_flush(h.host)
}

func (h *enetHost) Receive(from int, datagram []byte) {
	h.put(from, datagram)
	if !h.server {
		h.service()
	}
}

// service ends with a call that finds no event, and that call sends all that is queued.
func (h *enetHost) service() {
	runningENet = h
	for C.enet_host_service(h.host, h.event, 0) > 0 {
		switch h.event._type {
		case C.ENET_EVENT_TYPE_CONNECT:
			// The throttle must not discard states, nor loss end the link early.
			const timeout = C.ENET_PEER_TIMEOUT_MAXIMUM
			C.enet_peer_throttle_configure(h.event.peer, C.ENET_PEER_PACKET_THROTTLE_INTERVAL, C.ENET_PEER_PACKET_THROTTLE_SCALE, 0)
			C.enet_peer_timeout(h.event.peer, 0, timeout, timeout)
		case C.ENET_EVENT_TYPE_DISCONNECT:
			h.Game.Dropped()
		case C.ENET_EVENT_TYPE_RECEIVE:
			h.deliver(h.event.peer, h.event.channelID, h.event.packet)
		}
	}
}

func (h *enetHost) deliver(from *C.ENetPeer, channel C.enet_uint8, packet *C.ENetPacket) {
	payload := unsafe.Slice((*byte)(packet.data), packet.dataLength)
	if channel == enetStates {
		h.Game.State(payload)
	} else {
		h.Game.Message(payload)
	}
	if h.server {
		peers := unsafe.Slice(h.host.peers, h.host.peerCount)
		for i := range peers {
			if &peers[i] != from {
				C.enet_peer_send(&peers[i], channel, packet) // it refuses a peer that is not connected
			}
		}
	}
	if packet.referenceCount == 0 {
		C.enet_packet_destroy(packet)
	}
}

func (h *enetHost) SendState(body []byte) { h.broadcast(enetStates, body, 0) }

func (h *enetHost) SendMessage(message []byte) {
	h.broadcast(enetMessages, message, C.ENET_PACKET_FLAG_RELIABLE)
}

func (h *enetHost) broadcast(channel C.enet_uint8, payload []byte, flags C.enet_uint32) {
	runningENet = h
	C.enet_host_broadcast(h.host, channel, C.enet_packet_create(unsafe.Pointer(&payload[0]), C.size_t(len(payload)), flags))
	if !h.server {
		C.enet_host_flush(h.host)
	}
}

//export enetMillis
func enetMillis() C.enet_uint32 {
	return C.enet_uint32(runningENet.Air.Now().Milliseconds() + 1) // ENet takes 0 for "never"
}

//export enetTransmit
func enetTransmit(to C.enet_uint32, data *C.enet_uint8, size C.int) {
	runningENet.send(address(int(to)), unsafe.Slice((*byte)(data), size))
}

//export enetRead
func enetRead(from *C.ENetAddress, buffer unsafe.Pointer, capacity C.size_t) C.int {
	d, ok := runningENet.take()
	if !ok {
		return 0
	}
	*from = enetAddress(d.from)
	return C.int(copy(unsafe.Slice((*byte)(buffer), capacity), d.data))
}
