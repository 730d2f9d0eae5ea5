/* BSD sockets: Linux, Android, macOS, iOS and FreeBSD, and libctru (3DS) and libnx (Switch), which have only a part of them.
 * Those two take their clock, randomness and interface from platform_3ds.c and platform_switch.c. */
#if !defined(__3DS__) && !defined(__SWITCH__)
#define DESKTOP
#endif
#if defined(DESKTOP) && (defined(__linux__) || defined(__APPLE__))
#define NAMES_INTERFACES /* a datagram can say which it came by, and which it is to leave by */
#endif
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's switch */
#endif

#include "platform.h"

#include <sys/types.h> /* first: libctru's headers rely on it */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

/* A send on a socket that the system has taken back must not end the program with SIGPIPE. Apple has an option for it. */
#if defined(DESKTOP) && defined(__linux__)
#define SEND_FLAGS MSG_NOSIGNAL
#else
#define SEND_FLAGS 0
#endif

#ifdef DESKTOP

#include <net/if.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <time.h>

int64_t isl_os_now(void)
{
	struct timespec now = {0, 0};
#ifdef __ANDROID__
	clock_gettime(CLOCK_BOOTTIME, &now); /* the other stands while the phone sleeps, so waking would go unnoticed */
#else
	clock_gettime(CLOCK_MONOTONIC, &now);
#endif
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#if defined(__APPLE__) || defined(__ANDROID__)

/* iOS does not offer getentropy, and Android only from version 9. */
uint64_t isl_os_random(void) { return (uint64_t)arc4random() << 32 | arc4random(); }

#else

#include <sys/random.h>

uint64_t isl_os_random(void)
{
	static uint64_t fallback;
	uint64_t value = 0;
	if (getentropy(&value, sizeof value) == 0)
		return value;
	fallback = (fallback + (uint64_t)isl_os_now() + (uint64_t)getpid()) * 0x9E3779B97F4A7C15U + 1;
	return fallback ^ fallback >> 32;
}

#endif

static uint32_t ip_of(const struct sockaddr *address)
{
	struct sockaddr_in in;
	memcpy(&in, address, sizeof in);
	return ntohl(in.sin_addr.s_addr);
}

/* The BSDs give each entry the length of its address. */
static size_t size_of_entry(const struct ifreq *entry)
{
#if defined(__APPLE__) || defined(__FreeBSD__) || defined(__OpenBSD__)
	size_t needed = sizeof entry->ifr_name + entry->ifr_addr.sa_len;
	return needed > sizeof *entry ? needed : sizeof *entry;
#else
	return sizeof *entry;
#endif
}

/* Each request overwrites the entry's address, which tells one interface's masks apart. So the mask is asked for first. */
static bool read_interface(int fd, struct ifreq entry, isl_interface *found)
{
	*found = (isl_interface){.ip = ip_of(&entry.ifr_addr)};
	if (entry.ifr_addr.sa_family != AF_INET || ioctl(fd, SIOCGIFNETMASK, &entry) != 0)
		return false;
	found->mask = ip_of(&entry.ifr_addr);
#ifdef __linux__
	if (ioctl(fd, SIOCGIFINDEX, &entry) == 0)
		found->index = (uint32_t)entry.ifr_ifindex;
#endif
	if (ioctl(fd, SIOCGIFFLAGS, &entry) != 0)
		return false;
	found->is_tunnel = !(entry.ifr_flags & IFF_BROADCAST);
	bool is_up = (entry.ifr_flags & IFF_UP) && (entry.ifr_flags & IFF_RUNNING); /* on the BSDs a driver can run an interface that is down */
	return is_up && (entry.ifr_flags & (IFF_MULTICAST | IFF_BROADCAST | IFF_LOOPBACK));
}

/* getifaddrs would allocate, and Android has it only from version 7. */
size_t isl_os_interfaces(isl_interface *list, size_t capacity)
{
	enum { ENTRIES = 128 }; /* the BSDs list hardware and IPv6 addresses too */
	struct ifreq entries[ENTRIES + 1]; /* the last may be read whole wherever it starts */
	struct ifconf all = {.ifc_len = ENTRIES * sizeof *entries};
	size_t count = 0;
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0)
		return 0;
	all.ifc_req = memset(entries, 0, sizeof entries);
	size_t size = ioctl(fd, SIOCGIFCONF, &all) == 0 ? (size_t)all.ifc_len : 0;
	for (size_t at = 0; at < size && count < capacity;) {
		struct ifreq entry;
		memcpy(&entry, (const uint8_t *)entries + at, sizeof entry);
		at += size_of_entry(&entry);
		if (read_interface(fd, entry, &list[count]))
			count++;
	}
	close(fd);
	return count;
}

#endif

static struct sockaddr_in to_system(isl_address address)
{
	struct sockaddr_in in;
	memset(&in, 0, sizeof in);
	in.sin_family = AF_INET;
	in.sin_addr.s_addr = htonl(address.ip);
	in.sin_port = htons(address.port);
	return in;
}

/* Every option is a wish: a console that lacks one works without it. */
static void set_option(int fd, int level, int name, int value) { setsockopt(fd, level, name, &value, sizeof value); }

static isl_socket bind_socket(int fd, isl_address local)
{
	struct sockaddr_in in = to_system(local);
	if (fcntl(fd, F_SETFL, fcntl(fd, F_GETFL, 0) | O_NONBLOCK) != 0 || bind(fd, (struct sockaddr *)&in, sizeof in) != 0) {
		close(fd);
		return ISL_NO_SOCKET;
	}
#ifdef DESKTOP
	fcntl(fd, F_SETFD, FD_CLOEXEC);
#endif
#ifdef __APPLE__
	set_option(fd, SOL_SOCKET, SO_NOSIGPIPE, 1);
#endif
	return fd;
}

isl_socket isl_os_open(isl_address *local)
{
	struct sockaddr_in in = to_system(*local);
	socklen_t size = sizeof in;
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0 || bind_socket(fd, *local) == ISL_NO_SOCKET)
		return ISL_NO_SOCKET;
#ifdef __3DS__
	set_option(fd, SOL_SOCKET, SO_RCVBUF, 32 * 1024);
#endif
	if (local->port == 0 && getsockname(fd, (struct sockaddr *)&in, &size) == 0)
		local->port = ntohs(in.sin_port);
	return fd;
}

isl_socket isl_os_open_shared(isl_address *local)
{
	const unsigned char ttl = 255;
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0)
		return ISL_NO_SOCKET;
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
#if defined(DESKTOP) && !defined(__linux__) /* on the BSDs the other option does not let two sockets bind the same address */
	set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1);
#endif
#ifdef SO_BROADCAST
	set_option(fd, SOL_SOCKET, SO_BROADCAST, 1);
#endif
#ifdef NAMES_INTERFACES
	set_option(fd, IPPROTO_IP, IP_PKTINFO, 1);
#endif
#if !defined(DESKTOP) || !defined(__linux__) /* on Linux a socket on every address would take the unicast replies that are meant for Avahi */
	local->ip = 0;
#endif
	if (bind_socket(fd, *local) == ISL_NO_SOCKET)
		return ISL_NO_SOCKET;
	setsockopt(fd, IPPROTO_IP, IP_MULTICAST_TTL, &ttl, sizeof ttl);
	set_option(fd, IPPROTO_IP, IP_TTL, ttl);
	return fd;
}

void isl_os_join(isl_socket handle, uint32_t group, isl_interface on)
{
	struct ip_mreq membership;
	membership.imr_multiaddr.s_addr = htonl(group);
	membership.imr_interface.s_addr = htonl(on.ip);
	setsockopt((int)handle, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof membership);
}

void isl_os_close(isl_socket handle) { close((int)handle); }

#ifdef NAMES_INTERFACES

/* Room for a datagram's one control message, with its alignment. */
typedef union {
	size_t aligned;
	uint8_t bytes[64];
} control_buffer;

static void send_by_interface(int fd, struct sockaddr_in to, isl_bytes datagram, isl_interface via)
{
	control_buffer control = {.bytes = {0}};
	struct in_pktinfo info = {.ipi_spec_dst = {htonl(via.ip)}};
	struct iovec data = {(void *)datagram.data, datagram.size};
	struct msghdr message = {.msg_name = &to, .msg_namelen = sizeof to, .msg_iov = &data, .msg_iovlen = 1};
	memcpy(&info.ipi_ifindex, &via.index, sizeof via.index); /* signed on some systems */
	message.msg_control = &control;
	message.msg_controllen = CMSG_SPACE(sizeof info);
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	header->cmsg_level = IPPROTO_IP;
	header->cmsg_type = IP_PKTINFO;
	header->cmsg_len = CMSG_LEN(sizeof info);
	memcpy(CMSG_DATA(header), &info, sizeof info);
	sendmsg(fd, &message, SEND_FLAGS);
}

static ssize_t receive_from(int fd, void *buffer, size_t capacity, struct sockaddr_in *from, uint32_t *index)
{
	control_buffer control;
	struct iovec data = {buffer, capacity};
	struct msghdr message = {.msg_name = from, .msg_namelen = sizeof *from, .msg_iov = &data, .msg_iovlen = 1};
	message.msg_control = &control;
	message.msg_controllen = sizeof control;
	ssize_t received = recvmsg(fd, &message, 0);
	struct cmsghdr *header = received >= 0 && index ? CMSG_FIRSTHDR(&message) : NULL;
	if (header && header->cmsg_level == IPPROTO_IP && header->cmsg_type == IP_PKTINFO) {
		struct in_pktinfo info;
		memcpy(&info, CMSG_DATA(header), sizeof info);
		*index = (uint32_t)info.ipi_ifindex;
	}
	return received;
}

#else

static ssize_t receive_from(int fd, void *buffer, size_t capacity, struct sockaddr_in *from, uint32_t *index)
{
	socklen_t size = sizeof *from;
	(void)index;
	return recvfrom(fd, buffer, capacity, 0, (struct sockaddr *)from, &size);
}

#endif

void isl_os_send(isl_socket handle, isl_address to, isl_bytes datagram, isl_interface via)
{
	struct sockaddr_in in = to_system(to);
#ifdef DESKTOP
	/* Without it multicast follows the default route, which a peer on loopback must never do. */
	struct in_addr source = {htonl(via.ip)};
	if (isl_is_multicast(to.ip) && setsockopt((int)handle, IPPROTO_IP, IP_MULTICAST_IF, &source, sizeof source) != 0)
		return;
#else
	(void)via;
#endif
#ifdef NAMES_INTERFACES
	if (via.index) {
		send_by_interface((int)handle, in, datagram, via);
		return;
	}
#endif
	sendto((int)handle, datagram.data, datagram.size, SEND_FLAGS, (struct sockaddr *)&in, sizeof in);
}

int isl_os_receive(isl_socket handle, uint8_t *buffer, size_t capacity, isl_address *from, uint32_t *index)
{
	struct sockaddr_in in = to_system(*from);
	ssize_t received = receive_from((int)handle, buffer, capacity, &in, index);
	if (received < 0)
		return errno == EAGAIN ? ISL_NOTHING : ISL_SKIPPED;
	*from = (isl_address){ntohl(in.sin_addr.s_addr), ntohs(in.sin_port)};
	return (int)received;
}
