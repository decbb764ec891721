package main

// The suite lies under testdata, where go mod tidy does not see what it imports.
import _ "github.com/cloudwego/gopkg/protocol/thrift"
