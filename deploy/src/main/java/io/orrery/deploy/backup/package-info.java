/** Takes backups into a folder, and restores containers from there or from the change log. */
@NullMarked
package io.orrery.deploy.backup;

import org.jspecify.annotations.NullMarked;
