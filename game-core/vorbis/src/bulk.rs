//! Loops over whole buffers. Their volatile accesses stop the compiler from putting back what is slower on the
//! consoles: calls to `memset` and `memcpy`, and moves between integer and floating-point registers.

/// Zeroes a multiple of eight values.
#[inline(never)]
pub fn clear(values: &mut [f32]) {
    let (groups, rest) = values.as_chunks_mut::<32>();
    // SAFETY: a reference is valid to write.
    let zero = |value: &mut f32| unsafe { (value as *mut f32).write_volatile(0.0) };
    groups.iter_mut().for_each(|group| group.iter_mut().for_each(zero));
    rest.as_chunks_mut::<8>().0.iter_mut().for_each(|group| group.iter_mut().for_each(zero));
}

/// Copies between slices of the same length.
pub fn copy(from: &[[i16; 2]], to: &mut [[i16; 2]]) {
    let (Ok(from), Ok(to)) = (bytemuck::try_cast_slice::<_, u32>(from), bytemuck::try_cast_slice_mut::<_, u32>(to))
    else {
        return to.copy_from_slice(from);
    };
    let ((from, from_rest), (to, to_rest)) = (from.as_chunks::<16>(), to.as_chunks_mut::<16>());
    // SAFETY: a reference is valid to write.
    let copy = |(from, to): (&u32, &mut u32)| unsafe { (to as *mut u32).write_volatile(*from) };
    from.iter().zip(to).for_each(|(from, to)| from.iter().zip(to).for_each(copy));
    from_rest.iter().zip(to_rest).for_each(copy);
}

/// Turns a multiple of eight magnitudes and angles back into two channels.
#[inline(never)]
pub fn uncouple<const MAGNITUDE: usize, const ANGLE: usize>(residue: &mut [f32]) {
    for eight in residue.as_chunks_mut::<16>().0 {
        for pair in eight.as_chunks_mut::<2>().0 {
            let (magnitude, angle) = (&raw mut pair[MAGNITUDE], &raw mut pair[ANGLE]);
            // SAFETY: both point into `pair`. As an integer, a float keeps its sign.
            unsafe {
                let [magnitude_bits, angle_bits] = [magnitude, angle].map(|value| value.cast::<i32>().read_volatile());
                if angle_bits == 0 {
                    angle.cast::<i32>().write_volatile(magnitude_bits);
                    continue;
                }
                let (size, change) = (magnitude.read_volatile(), angle.read_volatile());
                if angle_bits > 0 {
                    angle.write_volatile(if magnitude_bits > 0 { size - change } else { size + change });
                } else {
                    angle.write_volatile(size);
                    magnitude.write_volatile(if magnitude_bits > 0 { size + change } else { size - change });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn uncoupling_follows_the_specification_for_every_pair_of_signs() {
        let mut pairs =
            [[5, 2], [5, -2], [-5, 2], [-5, -2], [0, 2], [0, -2], [5, 0], [-5, 0]].map(|pair| pair.map(|n| n as f32));
        super::uncouple::<0, 1>(pairs.as_flattened_mut());
        let expected = [[5, 3], [3, 5], [-5, -3], [-3, -5], [0, 2], [2, 0], [5, 5], [-5, -5]];
        assert_eq!(pairs.map(|pair| pair.map(|level| level as i32)), expected);
    }
}
