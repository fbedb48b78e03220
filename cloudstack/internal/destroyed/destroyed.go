// Package destroyed remembers the instances that this run destroyed without expunging them. They keep their networks
// from being deleted, and the server hides them from plain users.
package destroyed

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/cloudstack-go/v2/cloudstack"
)

// Instances is safe for concurrent use. The run's one value comes from tf.Shared.
type Instances struct {
	mu        sync.Mutex
	byNetwork map[string][]string
}

// Add remembers an instance under each of its networks.
func (all *Instances) Add(vm *cloudstack.VirtualMachine) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byNetwork == nil {
		all.byNetwork = map[string][]string{}
	}
	for _, nic := range vm.Nic {
		all.byNetwork[nic.Networkid] = append(all.byNetwork[nic.Networkid], fmt.Sprintf("%q (%s)", vm.Name, vm.Id))
	}
}

// In returns the name and the ID of each instance that has a NIC in the network, sorted and ready for a message.
func (all *Instances) In(networkID string) []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Sorted(slices.Values(all.byNetwork[networkID]))
}
