package engine

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// An Envelope is the outer key of an answer, and the form in which it is sent.
type Envelope struct {
	Key string
	// XML is the default form. URLEncode is the encode.api.response setting.
	XML, URLEncode bool
}

// Refuse answers with an error. The text of an error that the server did not catch is sent only if reveal is set.
func (e Envelope) Refuse(err error, reveal bool) Answer {
	cause := AsError(err)
	refusal := errorReply{UUIDList: []citedID{}, Code: cause.Code, Text: cause.Text}
	if _, uncaught := errors.AsType[uncaughtError](err); (uncaught || cause.Cause == CauseRuntime) && !reveal {
		refusal.Text = "Internal error executing command, please contact your system administrator"
	}
	if citing, ok := errors.AsType[citingError](err); ok {
		refusal.UUIDList = append(refusal.UUIDList, citing.cited)
	}
	if cause.Cause != 0 {
		refusal.Cause = new(max(cause.Cause, 0))
	}
	return e.Wrap(cause.Code, Flat(refusal))
}

// Wrap answers with a reply.
func (e Envelope) Wrap(status int, r Reply) Answer {
	if e.URLEncode {
		r.body = urlEncoded(untyped(r))
	}
	if !e.XML {
		return Answer{status, "application/json;charset=utf-8", encode(One(e.Key, r.body))}
	}
	out := bytes.NewBufferString(`<?xml version="1.0" encoding="UTF-8"?>`)
	writeXML(out, e.Key, untyped(r))
	return Answer{status, "text/xml;charset=utf-8", out.Bytes()}
}

func encode(r Reply) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.body); err != nil {
		panic(err) // Replies are plain structs, so this is a mistake in the simulator.
	}
	return bytes.TrimSpace(out.Bytes())
}

// untyped turns a reply into maps, slices and scalars, for the two forms that walk it.
func untyped(r Reply) (tree any) {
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
		return Each(node, urlEncoded)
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
