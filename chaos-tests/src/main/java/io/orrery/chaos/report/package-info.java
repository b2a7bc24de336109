/** Self-contained HTML pages with inline SVG. */
@NullMarked
package io.orrery.chaos.report;

import org.jspecify.annotations.NullMarked;
