package lan

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const readBatch = 8

// batchReader calls recvmmsg itself. The ordinary calls tell the runtime that
// they might block, which wakes its monitor thread for every datagram and
// doubles the cost of a large room. They also need a second call to find the
// socket empty, and x/net's batch allocates.
type batchReader struct {
	raw     syscall.RawConn
	deliver deliverFunc
	drain   func(fd uintptr) (done bool) // drainSocket, bound once so that reading allocates nothing
	err     error
	zones   map[uint32]string

	headers [readBatch]multiHeader
	vectors [readBatch]unix.Iovec
	sources [readBatch]unix.RawSockaddrInet6
	buffers [readBatch][readSize]byte
}

// multiHeader is the kernel's struct mmsghdr.
type multiHeader struct {
	header unix.Msghdr
	length uint32
}

func newUDPReader(conn *net.UDPConn, deliver deliverFunc) (read func() error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return newConnReader(conn, deliver)
	}
	r := &batchReader{raw: raw, deliver: deliver, zones: map[uint32]string{}}
	r.drain = r.drainSocket
	for i := range r.headers {
		r.vectors[i].Base = &r.buffers[i][0]
		r.vectors[i].SetLen(readSize)
		r.headers[i].header = unix.Msghdr{Name: (*byte)(unsafe.Pointer(&r.sources[i])), Iov: &r.vectors[i], Iovlen: 1}
	}
	return r.read
}

func (r *batchReader) read() error {
	r.err = nil
	if err := r.raw.Read(r.drain); err != nil {
		return err
	}
	return r.err
}

// drainSocket returns false to wait for more. After a full batch it returns
// true instead, so that a flood cannot keep the socket from closing.
func (r *batchReader) drainSocket(fd uintptr) (done bool) {
	for i := range r.headers {
		r.headers[i].header.Namelen = unix.SizeofSockaddrInet6
	}
	count, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, fd, uintptr(unsafe.Pointer(&r.headers)), readBatch, unix.MSG_DONTWAIT, 0, 0)
	if errno == unix.EAGAIN {
		return false
	}
	if errno != 0 {
		r.err = errno
		return true
	}
	for i := range count {
		r.deliver(r.source(&r.sources[i]), r.buffers[i][:r.headers[i].length])
	}
	return count == readBatch
}

func (r *batchReader) source(raw *unix.RawSockaddrInet6) netip.AddrPort {
	port := binary.BigEndian.Uint16((*[2]byte)(unsafe.Pointer(&raw.Port))[:])
	if raw.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4((*unix.RawSockaddrInet4)(unsafe.Pointer(raw)).Addr), port)
	}
	ip := netip.AddrFrom16(raw.Addr).Unmap()
	if raw.Scope_id != 0 {
		ip = ip.WithZone(r.zone(raw.Scope_id))
	}
	return netip.AddrPortFrom(ip, port)
}

// zone names an interface as discovery does, so that equal addresses compare equal.
func (r *batchReader) zone(index uint32) string {
	name, known := r.zones[index]
	if !known {
		name = strconv.Itoa(int(index))
		if iface, err := net.InterfaceByIndex(int(index)); err == nil {
			name = iface.Name
		}
		r.zones[index] = name
	}
	return name
}
