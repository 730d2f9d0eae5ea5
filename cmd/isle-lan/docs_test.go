package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*?) *$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS("../..")) {
		t.Errorf("%s leads nowhere", link)
	}
}

func TestAMissingFileOrHeadingIsABrokenLink(t *testing.T) {
	repo := fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#anns-list) [b](docs/b.md) [c](docs/a.md#comment) [d](https://example.org) `f[0](x)`")},
		"docs/a.md": {Data: []byte("# Ann's `list`\n# Ann's list\n```sh\n# comment\n```\n[`e`](#anns-list-1) [f](../README.md) ![g](map.png) [h](#gone)")},
	}
	want := []string{"README.md: docs/b.md", "README.md: docs/a.md#comment", "docs/a.md: map.png", "docs/a.md: #gone"}
	if diff := cmp.Diff(want, brokenLinks(t, repo)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func brokenLinks(t *testing.T, repo fs.FS) (broken []string) {
	pages, err := fs.Glob(repo, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no docs: %v", err)
	}
	for _, page := range append([]string{"README.md"}, pages...) {
		text := codeSpan.ReplaceAllString(prose(t, repo, page), "")
		for _, link := range linkTarget.FindAllStringSubmatch(text, -1) {
			if target := link[1]; !strings.Contains(target, "://") && !resolves(t, repo, page, target) {
				broken = append(broken, page+": "+target)
			}
		}
	}
	return broken
}

func resolves(t *testing.T, repo fs.FS, page, target string) bool {
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if _, err := fs.Stat(repo, page); err != nil {
		return false
	}
	return anchor == "" || anchors(prose(t, repo, page))[anchor]
}

// prose is a page without its code blocks, whose comments look like headings.
func prose(t *testing.T, repo fs.FS, page string) string {
	data, err := fs.ReadFile(repo, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(data), "")
}

// anchors names the headings as GitHub does, which numbers those that repeat.
func anchors(text string) map[string]bool {
	names := map[string]bool{}
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
		name := base
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		names[name] = true
	}
	return names
}
