#pragma once

#include <string>

#include "lake/attachment.h"
#include "lake/fwd.h"
#include "lake/shortcut.h"
#include "lake/task.h"

// Stores and drops the entries of a lake that are neither tables nor views: attachments, shortcuts and tasks.
namespace mlv::write {

/// Adds an attachment, or replaces the one of the same name. Throws kCycle if views would then read each other.
void StoreAttachment(lake::Lake& lake, const lake::Attachment& attachment);
/// Returns false if no attachment of that name is stored.
bool DropAttachment(lake::Lake& lake, const std::string& name);

/// Creates a shortcut, or with `replace` replaces one. Throws kTableExists.
void StoreShortcut(lake::Lake& lake, const lake::ObjectName& name, const lake::Shortcut& shortcut, bool replace);

/// Creates a task, or with `replace` replaces one. Throws kTableExists or kCycle.
void StoreTask(lake::Lake& lake, const lake::Task& task, bool replace);
/// Returns false if there is no task of that name.
bool DropTask(const lake::Lake& lake, const lake::ObjectName& name);

}  // namespace mlv::write
