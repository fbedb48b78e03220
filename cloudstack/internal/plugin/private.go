package plugin

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The entries of the private state, beside the SDK's own.
const (
	memoryEntry = "cloudstack"
	// priorEntry holds the ID of the object that a plan started from. It is never stored.
	priorEntry = "cloudstack_prior"
	// successorEntry holds the configuration of a planned creation. It is never stored either.
	successorEntry = "cloudstack_successor"
)

// privateState is the private part of a resource's state.
type privateState map[string]json.RawMessage

// openPrivate is empty for private state in a format that is not the SDK's.
func openPrivate(encoded []byte) privateState {
	var entries privateState
	if json.Unmarshal(encoded, &entries) != nil || entries == nil {
		return privateState{}
	}
	return entries
}

func (p privateState) memory() *tf.Memory {
	m := &tf.Memory{}
	_ = json.Unmarshal(p[memoryEntry], m)
	return m
}

func (p privateState) priorID() (id string) {
	_ = json.Unmarshal(p[priorEntry], &id)
	return id
}

func (p privateState) successor() (config []byte) {
	_ = json.Unmarshal(p[successorEntry], &config)
	return config
}

// withSuccessor adds an encoded configuration. The CLI hands what a creation planned to the Delete that precedes it.
func withSuccessor(encoded, config []byte) ([]byte, error) {
	p := openPrivate(encoded)
	var err error
	if p[successorEntry], err = json.Marshal(config); err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

// withEntries returns the private state with this memory and prior ID. It is unchanged if it has no use for either.
func withEntries(encoded []byte, m *tf.Memory, priorID string) ([]byte, error) {
	p, keep := openPrivate(encoded), len(m.Drifted) > 0 || m.Imported || m.Checked
	if !keep && priorID == "" && p[memoryEntry] == nil && p[priorEntry] == nil && p[successorEntry] == nil {
		return encoded, nil
	}
	delete(p, memoryEntry)
	delete(p, priorEntry)
	delete(p, successorEntry)
	var err error
	if keep {
		if p[memoryEntry], err = json.Marshal(m); err != nil {
			return nil, err
		}
	}
	if priorID != "" {
		if p[priorEntry], err = json.Marshal(priorID); err != nil {
			return nil, err
		}
	}
	return json.Marshal(p)
}

// noteDrift adds the arguments that a refresh changed to the memory. A value that a refresh fills in for the first
// time, after an import or in the official provider's state, is no drift.
func noteDrift(m *tf.Memory, attributes tf.Schema, before, after map[string]cty.Value) {
	var drifted []string
	for name, attribute := range attributes {
		old, now := tf.NewConfig(before[name]), tf.NewConfig(after[name])
		switch {
		case attribute.Required && !old.Has(""):
			return
		case !attribute.Required && !attribute.Optional, attribute.Computed && !old.Has(""):
		case (old.Given("") || now.Given("")) && (!old.Has("") || !now.Has("") || !before[name].RawEquals(after[name])):
			drifted = append(drifted, name)
		}
	}
	m.Drifted = slices.Compact(slices.Sorted(slices.Values(append(m.Drifted, drifted...))))
}
