/** What clients asked and what they were told, and the files that hold it. */
@NullMarked
package io.orrery.chaos.history;

import org.jspecify.annotations.NullMarked;
