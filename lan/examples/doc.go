// Package examples holds whole programs to run with go run, one in each
// directory. docs/go.md explains them.
package examples
