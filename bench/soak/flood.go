package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
)

const (
	mostDatagrams = 5_000_000
	// A batch fits a default socket buffer, so that it is the member that turns
	// the datagrams away and not the kernel.
	batchSize = 50
	batchGap  = 4 * time.Millisecond
	// batchWait bounds the wait for a member to read a batch, and so the whole run.
	batchWait    = 100 * time.Millisecond
	floodSamples = 20
)

// flood sends the room's host bad datagrams, and all its members made-up rooms.
type flood struct {
	datagrams, rooms int
}

func (f *flood) check() error {
	const fewest = batchSize * floodSamples
	if f.datagrams < fewest || f.datagrams > mostDatagrams || f.rooms < 1 || f.rooms > f.datagrams {
		return fmt.Errorf("-datagrams is %d to %d, and -rooms is 1 to as many", fewest, mostDatagrams)
	}
	return nil
}

func (f *flood) play(r *room) error {
	neighbours, err := newRoom("neighbours", options{members: 2, seed: r.seed + 1})
	if err != nil {
		return err
	}
	defer neighbours.close()
	if err := neighbours.fill(); err != nil {
		return err
	}
	host := r.host()
	bad, err := newJunk(host, neighbours.members[0], r.random)
	if err != nil {
		return err
	}
	defer bad.close()
	fake, err := newFakeRooms(r)
	if err != nil {
		return err
	}
	defer fake.close()
	witness, err := discovery.Browse(discovery.Config{Interfaces: []string{r.loopback.Name}})
	if err != nil {
		return err
	}
	defer witness.Close()

	// A third member's handshake gives signals to replay.
	neighbours.options.members++
	if err := errors.Join(neighbours.fill(), r.awaitAgreement()); err != nil {
		return err
	}
	start := time.Now()
	if err := f.pour(r, bad, fake); err != nil {
		return err
	}
	read, listed := int(bad.read.Load()), len(witness.Rooms())
	fmt.Printf("in %v the host read %d of %d bad datagrams, and ignored %d; of %d made-up rooms a list shows %d\n",
		time.Since(start).Round(time.Second), read, f.datagrams, host.Stats().Ignored, f.rooms, listed-realRooms)
	if read < f.datagrams/2 || listed <= realRooms {
		return errors.New("the flood did not arrive, so nothing was shown")
	}
	return checkUndisturbed(r, host)
}

// realRooms are the one that plays and its neighbours.
const realRooms = 2

func (f *flood) pour(r *room, bad *junk, fake *fakeRooms) error {
	for sent := 0; sent < f.datagrams; {
		count := min(batchSize, f.datagrams-sent)
		read := bad.read.Load() + int64(count)
		sent += count
		if err := errors.Join(bad.send(count), fake.advertiseUpTo(int(int64(f.rooms)*int64(sent)/int64(f.datagrams)))); err != nil {
			return err
		}
		for waited := time.Duration(0); waited == 0 || waited < batchWait && bad.read.Load() < read; waited += batchGap {
			if err := r.wait(batchGap); err != nil {
				return err
			}
		}
		if len(r.heap) < sent*floodSamples/f.datagrams {
			fmt.Printf("%7d datagrams  heap %v\n", sent, r.heap.sample())
		}
	}
	return nil
}

func checkUndisturbed(r *room, host *member) error {
	if err := r.awaitAgreement(); err != nil {
		return err
	}
	if r.host() != host {
		return errors.New("the host changed")
	}
	var gap time.Duration
	for _, m := range r.members {
		gap = max(gap, m.view.longestStateGap())
	}
	fmt.Printf("nobody was dropped; the longest wait for a state was %v\n", gap.Round(time.Millisecond))
	return nil
}
