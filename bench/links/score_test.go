package main

import (
	"io/fs"
	"testing"
)

func TestScore(t *testing.T) {
	listed := []link{{"a", "b", "http", "GET /x/{}"}, {"a", "b", "http", "GET /y"}, {"a", "c", "http", "*"}, {"a", "b", "grpc", "B/Do"}}
	found := []link{{"a", "b", "http", "GET /x/{id}"}, {"a", "c", "http", "GET /1"}, {"a", "c", "http", "GET /2"},
		{"b", "a", "http", "GET /y"}, {"a", "b", "http", "PUT /y"}, {"a", "b", "gateway", "GET /y"}}
	if s := score(listed, found, "http"); s.precision() != 2.0/4 || s.recall() != 2.0/3 {
		t.Errorf("%+v", s)
	}
}

func TestListsParse(t *testing.T) {
	files, _ := fs.Glob(lists, "lists/*.tsv")
	for _, file := range files {
		text, _ := lists.ReadFile(file)
		if l, err := parseList(string(text)); err != nil || l.vias == nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
