// Package console has no Go API. Its directory src holds the peer in C99, for
// machines that Go cannot reach, and its tests build and run that peer.
// See docs/console.md.
package console
