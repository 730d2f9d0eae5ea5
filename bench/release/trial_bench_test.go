package release_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
)

// BenchmarkBesideATransfer times 32-byte messages on a limited link: alone, and beside
// some 8 s of 1 MiB messages. It is one run whatever -benchtime says, so use -count.
func BenchmarkBesideATransfer(b *testing.B) {
	for _, megabits := range []int{4, 50} {
		for _, c := range []struct {
			name      string
			config    lan.Config
			mebibytes int
		}{{"alone", independentBulk, 0}, {"one order", twoChannels, megabits}, {"independent", independentBulk, megabits}} {
			b.Run(fmt.Sprint(megabits, " Mbit/", c.name), func(b *testing.B) {
				r, tried := newTrial(b, 2)
				pair := r.gather(tried.inGoWith(c.config), tried.inGoWith(c.config))
				r.exchangeStates()
				r.limit(megabits*1_000_000, pair...)
				r.chatBeside(c.mebibytes, pair[0], pair[1])
				reportTimes(b, pair[0].reported("queued"), pair[1].reported("message"))
			})
		}
	}
}

func (r *room) chatBeside(mebibytes int, from, to *member) {
	const fewest, gap = 100, 50 * time.Millisecond
	r.sendBulkAside(from, bulkChannel, to.id, mebibytes, mebibyte)
	for sent := 0; sent < fewest || to.lacks(from, bulkChannel) > 0; sent++ {
		time.Sleep(gap)
		r.send(from, chatChannel, to.id, 32)
		r.checkReports()
	}
	r.awaitMessages()
}

func reportTimes(b *testing.B, sent, received []event) {
	on := func(channel lan.Channel, events []event) []event {
		return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.Channel != channel })
	}
	var delays []float64
	chatSent := on(chatChannel, sent)
	for i, e := range on(chatChannel, received)[:len(chatSent)] {
		delays = append(delays, e.At.Sub(chatSent[i].At).Seconds()*1000)
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2], "median-ms")
	b.ReportMetric(delays[len(delays)*95/100], "p95-ms")
	b.ReportMetric(delays[len(delays)-1], "worst-ms")
	if bulk := on(bulkChannel, received); len(bulk) > 0 {
		took := bulk[len(bulk)-1].At.Sub(on(bulkChannel, sent)[0].At)
		b.ReportMetric(float64(len(bulk))*mebibyte*8/1e6/took.Seconds(), "Mbit/s")
	}
}
