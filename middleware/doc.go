// Package webmcp offers an Echo app's routes as WebMCP tools to the agent in a
// visitor's browser, and enforces each tool's contract on the server.
//
// Call [New] before adding routes and mount [MCP.Middleware]. Declare a new route
// and its tool with [Handle], or give an existing route a tool with [MCP.Expose].
// Declarations belong to start-up: they are not safe for concurrent use, and a
// mistake in one panics with the tool's name and the fix.
package webmcp
