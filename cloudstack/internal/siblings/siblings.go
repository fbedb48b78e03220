// Package siblings tells the provider processes of one CLI about each other's changes. Each provider block is a process
// of its own, and the CLI does not tell it that an apply has begun, so it would trust lists that another block has
// made stale.
//
// Each process keeps an empty file in a directory that is named after the CLI's process ID. After a change, a process
// removes the files of the others. Errors are dropped, because a process without a file only asks the server again.
package siblings

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

const filePrefix = "cloudstack-member-"

// A Member is one process. A nil Member has no siblings.
type Member struct {
	directory string
	mu        sync.Mutex
	file      string
}

// Join makes this process known to the others that its parent has started.
func Join() *Member {
	m := &Member{directory: filepath.Join(os.TempDir(), "terraform-provider-cloudstack-"+strconv.Itoa(os.Getppid()))}
	m.register()
	return m
}

func (m *Member) register() {
	_ = os.Mkdir(m.directory, 0o700)
	if file, err := os.CreateTemp(m.directory, filePrefix); err == nil {
		m.file = file.Name()
		_ = file.Close()
	}
}

// CatchUp calls forget if a sibling has announced a change since the last call.
func (m *Member) CatchUp(forget func()) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, err := os.Lstat(m.file); err != nil {
		m.register()
		forget()
	}
}

// Announce tells the siblings that this process has changed the cloud.
func (m *Member) Announce() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	entries, _ := os.ReadDir(m.directory)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, filePrefix) && name != filepath.Base(m.file) {
			_ = os.Remove(filepath.Join(m.directory, name))
		}
	}
}

// Leave removes the member's file. The last member removes the directory too.
func (m *Member) Leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = os.Remove(m.file)
	_ = os.Remove(m.directory)
}
