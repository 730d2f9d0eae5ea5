// Package release holds the tests that keep today's code true to what is
// released: its Go, C, command-line and JSON interfaces, and its wire. They
// build each release from git history. See docs/CONTRIBUTING.md.
package release
