package simulator

import "slices"

type tag struct{ key, value string }

// tagged is what a resource that can carry tags embeds.
type tagged struct{ tags []tag }

func (t *tagged) tagSet() *tagged { return t }

// hasAnyTag applies the tags filter of a list command, whose entries are alternatives.
func (t *tagged) hasAnyTag(filter paramMap) bool {
	return len(filter) == 0 || slices.ContainsFunc(t.tags, func(have tag) bool {
		return slices.ContainsFunc(filter, func(want map[string]string) bool {
			return sameName(want["key"], have.key) && sameName(want["value"], have.value)
		})
	})
}

// A taggableRow embeds record, tagged and owner.
type taggableRow interface {
	entity
	tagSet() *tagged
	ownerAccount() *account
}

// A tagKind is one resourcetype of the tag commands.
type tagKind struct {
	resourceType string
	// find returns the live row with that ID, or nil.
	find func(s *Server, id string) taggableRow
	all  func(s *Server) []taggableRow
}

// taggable declares the rows of a table to be a resourcetype, as in taggable[*volume]("Volume").
func taggable[T interface {
	taggableRow
	comparable
}](resourceType string) tagKind {
	return tagKind{
		resourceType: resourceType,
		find: func(s *Server, id string) taggableRow {
			var none T
			if row := find[T](s, id); row != none && !row.Base().Removed {
				return row
			}
			return nil
		},
		all: func(s *Server) []taggableRow { return each(all[T](s), func(row T) taggableRow { return row }) },
	}
}

// tagKinds returns what every family has declared taggable.
func (s *Server) tagKinds() []tagKind {
	var kinds []tagKind
	for _, f := range s.families {
		kinds = append(kinds, f.taggable...)
	}
	return kinds
}

type tagReply struct {
	Key          string `json:"key"`
	Value        string `json:"value"`
	ResourceType string `json:"resourcetype,omitempty"`
	ResourceID   string `json:"resourceid,omitempty"`
	ownerFields
}

// tagReplies renders the "tags" field of a resource's reply.
func tagReplies(resourceType string, row taggableRow) []tagReply {
	return each(row.tagSet().tags, func(t tag) tagReply {
		fields := owner{row.ownerAccount()}.ownerFields()
		fields.DomainPath = ""
		return tagReply{t.key, t.value, resourceType, row.Base().ID, fields}
	})
}
