// Package netsim makes a network bad in a repeatable way: loss, bursts, delay,
// jitter, reordering, duplication and a rate limit, all drawn from a seed.
//
// [Path] is the model alone, for simulations that keep their own clock. [Wrap]
// applies it to a real socket, and [Network] is a LAN in memory that also runs
// in the virtual time of testing/synctest. [Channel] is a radio channel
// that all senders share, as on Wi-Fi, and [Network.Share] puts a LAN on one.
package netsim
