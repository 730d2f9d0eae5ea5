package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// The measured member has a host to itself, and all the others share one.
const memberHost, crowdHost lab.Host = 1, 2

const roomLimit = time.Minute

// roomOrder tells a member or a crowd what to do.
type roomOrder struct {
	Size             int
	Settle, Duration time.Duration
}

func roomOf(size int) condition { return condition(fmt.Sprintf("room of %d", size)) }

func (h *harness) measureRooms(ctx context.Context, s step) error {
	for _, size := range h.roomSizes {
		f, err := measureRoom(ctx, roomOrder{size, h.roomSettle, h.roomDuration})
		if err != nil {
			return fmt.Errorf("%s: %w", roomOf(size), err)
		}
		h.report.add(key{s.section, roomOf(size), transport.Isle}, f)
	}
	return nil
}

func measureRoom(ctx context.Context, order roomOrder) (f figures, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	network, err := lab.Up(int(crowdHost))
	if err != nil {
		return nil, err
	}
	defer network.Close()
	ctx, cancel := context.WithTimeout(ctx, roomLimit)
	defer cancel()
	argument, _ := json.Marshal(order) // numbers always encode
	member, crowd := network.Command(ctx, memberHost, self, roleMember, string(argument)), network.Command(ctx, crowdHost, self, roleCrowd, string(argument))
	member.Stderr, crowd.Stderr = os.Stderr, os.Stderr
	if order.Size > 1 {
		if err := crowd.Start(); err != nil {
			return nil, err
		}
		defer func() { cancel(); _ = crowd.Wait() }()
	}
	output, err := member.Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(output, &f)
	return f, err
}

func runRoomRole(ctx context.Context, role string, args []string) error {
	var order roomOrder
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &order) != nil {
		return fmt.Errorf("%q is for this program's own use: select with -only", role)
	}
	ctx, cancel := context.WithTimeout(ctx, roomLimit)
	defer cancel()
	if role == roleMember {
		return runMember(ctx, order)
	}
	for range order.Size - 1 {
		if _, err := startMember(ctx, true); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

// roomMember is a session as a game has it: discovery on, and every event read.
type roomMember struct {
	*lan.Session
	states, leaves atomic.Int64
}

func startMember(ctx context.Context, walking bool) (*roomMember, error) {
	session, err := lan.Join(ctx, "bench", lan.Config{Player: protocol.Player{Actor: protocol.Pepper}, MaxMembers: protocol.MaxMembers})
	if err != nil {
		return nil, err
	}
	m := &roomMember{Session: session}
	go func() {
		for e, err := m.Next(ctx); err == nil; e, err = m.Next(ctx) {
			switch e.Kind {
			case lan.State:
				m.states.Add(1)
			case lan.Left:
				m.leaves.Add(1)
			}
		}
	}()
	if walking {
		go m.walk(ctx)
	}
	return m, nil
}

// walk takes its phase from the member's id, which is random.
func (m *roomMember) walk(ctx context.Context) {
	time.Sleep(time.Duration(m.ID()) % protocol.StateInterval)
	sender, state := load.SessionSender{Session: m.Session}, load.SampleState()
	for ticks := time.Tick(protocol.StateInterval); ctx.Err() == nil; <-ticks {
		_ = sender.SendState(state) // a failure shows in what is received
	}
}

// runMember measures its own process, and prints the figures.
func runMember(ctx context.Context, order roomOrder) error {
	m, err := startMember(ctx, order.Size > 1)
	if err != nil {
		return err
	}
	for len(m.Members()) < order.Size {
		if !load.SleepUntil(ctx, time.Now().Add(50*time.Millisecond)) {
			return fmt.Errorf("only %d of %d members met", len(m.Members()), order.Size)
		}
	}
	load.SleepUntil(ctx, time.Now().Add(order.Settle))
	busy := watchMachine()
	start, cpu, states := time.Now(), cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID), m.states.Load()
	if !load.SleepUntil(ctx, start.Add(order.Duration)) {
		return ctx.Err()
	}
	cpu, elapsed := cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID)-cpu, figure(time.Since(start))
	kibibytes, err := strconv.Atoi(strings.TrimSuffix(procField("/proc/self/status", "VmHWM"), " kB"))
	if err != nil {
		return fmt.Errorf("reading the peak memory: %w", err)
	}
	f := figures{
		coreShare: 100 * figure(cpu) / elapsed, megabytes: figure(kibibytes) * 1024 / 1e6,
		linksDropped: figure(m.leaves.Load()), machineBusy: busy(),
	}
	if others := figure(order.Size - 1); others > 0 {
		f[statesRead] = 100 * figure(m.states.Load()-states) / (others * elapsed / figure(protocol.StateInterval))
		f[coreShareEach] = f[coreShare] / others
	}
	return json.NewEncoder(os.Stdout).Encode(f)
}
