/** What import and export must agree on. */
@NullMarked
package io.orrery.deploy.files;

import org.jspecify.annotations.NullMarked;
