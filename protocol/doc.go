// Package protocol turns LEGO Island's base messages (JOIN, LEAVE and STATE)
// into values and back, and holds the names and limits that every member of a
// room shares. It does no I/O.
package protocol
