// Package batch is a UDP socket for Linux that costs little in a large room.
//
// Package net wakes a thread for every datagram, and the runtime's monitor for
// every system call, which together take more CPU than all the rest of a member.
// This socket makes its calls raw, in batches, and can be read on a beat.
package batch
