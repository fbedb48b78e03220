package simulator

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// An envelope is the outer key of an answer, and the form in which it is sent.
type envelope struct {
	key string
	// xml is the default form; urlEncode is the encode.api.response setting.
	xml, urlEncode bool
}

func (e envelope) refuse(cause apiError, cited ...citedID) answer {
	refusal := errorReply{UUIDList: append([]citedID{}, cited...), Code: cause.code, Text: cause.text}
	if cause.cause != 0 {
		refusal.Cause = new(max(cause.cause, 0))
	}
	return e.wrap(cause.code, flat(refusal))
}

func (e envelope) wrap(status int, r reply) answer {
	if e.urlEncode {
		r.body = urlEncoded(untyped(r))
	}
	if !e.xml {
		return answer{status, "application/json;charset=utf-8", encode(one(e.key, r.body))}
	}
	out := bytes.NewBufferString(`<?xml version="1.0" encoding="UTF-8"?>`)
	writeXML(out, e.key, untyped(r))
	return answer{status, "text/xml;charset=utf-8", out.Bytes()}
}

func encode(r reply) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.body); err != nil {
		panic(err) // Replies are plain structs, so this is a mistake in the simulator.
	}
	return bytes.TrimSpace(out.Bytes())
}

// untyped turns a reply into maps, slices and scalars, for the two forms that walk it.
func untyped(r reply) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(encode(r)))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // It was encoded just now.
	return tree
}

func urlEncoded(node any) any {
	switch node := node.(type) {
	case string:
		return javaEscapes.Replace(url.QueryEscape(node))
	case []any:
		return each(node, urlEncoded)
	case map[string]any:
		for key, child := range node {
			if key != "created" && key != "completed" {
				node[key] = urlEncoded(child)
			}
		}
	}
	return node
}

func writeXML(out *bytes.Buffer, name string, node any) {
	if items, ok := node.([]any); ok {
		for _, item := range items {
			writeXML(out, name, item)
		}
		return
	}
	out.WriteString("<" + name + ">")
	if fields, ok := node.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			writeXML(out, key, fields[key])
		}
	} else {
		_ = xml.EscapeText(out, fmt.Append(nil, node)) // A buffer takes every write.
	}
	out.WriteString("</" + name + ">")
}
