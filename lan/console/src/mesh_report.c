/* The reports that wait for the owner. */
#include "mesh_parts.h"

/* The queue is emptied before the next datagram or tick, and neither makes more reports than there are slots. */
void isl_add_report(isl_mesh *mesh, isl_report report) { mesh->reports.waiting[mesh->reports.count++] = report; }

bool isl_take_report(isl_mesh *mesh, isl_report *report)
{
	isl_report_queue *queue = &mesh->reports;
	if (queue->count == 0)
		return false;
	*report = queue->waiting[queue->taken++];
	if (queue->taken == queue->count)
		queue->taken = queue->count = 0;
	return true;
}
