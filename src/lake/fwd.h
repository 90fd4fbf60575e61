#pragma once

// A header that only passes these by reference includes this file, so that a change to them rebuilds less.
namespace mlv::lake {

class Catalog;
class Lake;

}  // namespace mlv::lake
