// Package browsertest drives the map viewer in headless Chromium.
//
// It is a module of its own, so that users of voxeldb do not depend on the browser's driver.
// Besides its own checks, every test fails on a console error, a violation of the content
// security policy, or a request to another origin.
package browsertest
