#pragma once

// A header that only passes these by reference includes this file, so that a change to them rebuilds less.
namespace mlv::duck {

class Connection;
class Database;

}  // namespace mlv::duck
